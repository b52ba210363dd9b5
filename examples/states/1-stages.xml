<stages>
  <stage id="data" title="Get to know the data">
    <goal>Load the sales and find their gaps.</goal>
    <verified_artifacts>
      <variable name="df">One row for each sale</variable>
    </verified_artifacts>
  </stage>
  <stage id="model" title="Model the price">
    <goal>Fit a model, and see whether RMSE < 25000 on a holdout.</goal>
    <required_variables>
      <variable name="df">One row for each sale</variable>
    </required_variables>
  </stage>
  <focus>An honest estimate matters more than a low one.</focus>
</stages>
