<behavior id="load_b1" step_id="load">
  <agent>Explore</agent>
  <task>Read the file with pandas and show its first rows.</task>
  <outputs>
    <artifact name="df">One row for each sale</artifact>
  </outputs>
  <acceptance>
    <criterion>len(df) > 0</criterion>
  </acceptance>
</behavior>
