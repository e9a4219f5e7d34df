from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.model_limits import model_limits
    from panelhouse.marts.relations import unbuilt

    return model_limits(unbuilt(dbt, dbt.ref("stg_models"), "run_id"))
