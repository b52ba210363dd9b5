<reflection current_step_is_complete="true">
  <evaluation>
    <artifacts_produced>
      <artifact name="df" status="complete">One row for each sale</artifact>
    </artifacts_produced>
    <acceptance_validation>
      <criterion status="passed">len(df) > 0</criterion>
    </acceptance_validation>
  </evaluation>
  <decision>
    <next_state>STATE_Step_Running</next_state>
    <reasoning>The table is loaded, so its gaps can be counted.</reasoning>
  </decision>
  <context_for_next>
    <variables_produced>
      <variable name="df" value="DataFrame, 2930 rows"/>
    </variables_produced>
  </context_for_next>
  <outputs_tracking_update>
    <produced><artifact>df</artifact></produced>
    <in_progress/>
    <remaining/>
  </outputs_tracking_update>
</reflection>
