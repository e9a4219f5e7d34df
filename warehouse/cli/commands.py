"""Every command, in the order in which `--help` lists them."""

from panelhouse.cli import actions
from panelhouse.cli.app import add, add_group
from panelhouse.options import estimates, inputs, markers, models, outputs, panels, quality, studies

add(studies.DemoOptions)

add_group("load", "Load a dataset, gene list, network or HGNC table.")
add(inputs.LoadGeoOptions)
add(inputs.LoadTableOptions)
add(inputs.LoadGenesOptions)
add(inputs.LoadNetworkOptions)
add(inputs.LoadHgncOptions)
add(inputs.DescribeOptions)
add(inputs.DefineOptions)
add(inputs.PoolOptions)

add(quality.QcOptions)
add(markers.DifferentialOptions)
add(markers.MetaOptions)

add(panels.SelectOptions)
add_group("panel", "Enter a panel, or derive one from another.")
add(panels.PanelAddOptions)
add(panels.PanelCoreOptions)
add(panels.PanelDropOptions)

add(estimates.ValidateOptions)
add(estimates.BaselineOptions)
add(estimates.CompareOptions)
add(estimates.AuditOptions)

add(actions.SqlArguments, actions.sql)
add(outputs.ReportOptions, actions.report)
add(actions.FigureArguments, actions.figure)
add(models.ExportOptions)
add(models.PredictOptions)
add(models.CalibrateOptions)

add(studies.InitOptions, actions.init)
add(studies.RunOptions)

add(actions.RemoveArguments, actions.remove)
add(outputs.BuildOptions, actions.build)
add(actions.DbtArguments, actions.dbt, context_settings={"ignore_unknown_options": True})
add(outputs.DbtProjectOptions)
