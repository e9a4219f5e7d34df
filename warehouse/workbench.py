"""The part of the Python interface that a study file can call."""

from typing import TYPE_CHECKING

from panelhouse.binding import Command, Deferred
from panelhouse.options import estimates, inputs, markers, panels, quality
from panelhouse.store import Store

if TYPE_CHECKING:
    import panelhouse.commands.audit
    import panelhouse.commands.comparisons
    import panelhouse.commands.differential
    import panelhouse.commands.meta
    import panelhouse.commands.panels
    import panelhouse.commands.quality
    import panelhouse.commands.selection
    import panelhouse.commands.validation
    import panelhouse.inputs.cohorts
    import panelhouse.inputs.datasets
    import panelhouse.inputs.knowledge
    import panelhouse.inputs.pools
else:
    panelhouse = Deferred("panelhouse")


class Workbench(Store):
    """Each method is also a header of study files, whose steps run in this order.

    Every cohort is defined before anything reads the marts, so they are built once.
    """

    load_hgnc = Command(inputs.LoadHgncOptions, panelhouse.inputs.knowledge.load_hgnc)
    load_geo = Command(inputs.LoadGeoOptions, panelhouse.inputs.datasets.load_geo)
    load_table = Command(inputs.LoadTableOptions, panelhouse.inputs.datasets.load_table)
    load_genes = Command(inputs.LoadGenesOptions, panelhouse.inputs.knowledge.load_genes)
    load_network = Command(inputs.LoadNetworkOptions, panelhouse.inputs.knowledge.load_network)
    define = Command(inputs.DefineOptions, panelhouse.inputs.cohorts.define)
    pool = Command(inputs.PoolOptions, panelhouse.inputs.pools.pool)
    qc = Command(quality.QcOptions, panelhouse.commands.quality.qc)

    panel_add = Command(panels.PanelAddOptions, panelhouse.commands.panels.panel_add)
    select = Command(panels.SelectOptions, panelhouse.commands.selection.select)
    panel_core = Command(panels.PanelCoreOptions, panelhouse.commands.panels.panel_core)
    panel_drop = Command(panels.PanelDropOptions, panelhouse.commands.panels.panel_drop)

    audit = Command(estimates.AuditOptions, panelhouse.commands.audit.audit)
    differential = Command(markers.DifferentialOptions, panelhouse.commands.differential.differential)
    meta = Command(markers.MetaOptions, panelhouse.commands.meta.meta)
    validate = Command(estimates.ValidateOptions, panelhouse.commands.validation.validate)
    baseline = Command(estimates.BaselineOptions, panelhouse.commands.comparisons.baseline)
    compare = Command(estimates.CompareOptions, panelhouse.commands.comparisons.compare)
