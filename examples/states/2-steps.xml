<steps>
  <step id="load" title="Load the table">
    <goal>Read housing.csv.</goal>
    <verified_artifacts>
      <variable name="df">One row for each sale</variable>
    </verified_artifacts>
    <acceptance>
      <criterion>len(df) > 0</criterion>
    </acceptance>
  </step>
  <step id="gaps" title="Find the gaps">
    <goal>Count the missing values of each column.</goal>
  </step>
  <focus>Change nothing yet.</focus>
</steps>
