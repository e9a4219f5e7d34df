name: panelhouse
profile: panelhouse
require-dbt-version: [">=1.11.0", "<1.13.0"]

# The project is installed with the package, so nothing may be written beside it.
target-path: "{{ env_var('HOME', env_var('USERPROFILE', '.')) }}/.cache/panelhouse/dbt"
log-path: "."

flags:
  send_anonymous_usage_stats: false
  log_level_file: none
  warn_error_options:
    silence: [ConfigLogPathDeprecation, ConfigTargetPathDeprecation, DeprecationsSummary]

models:
  panelhouse:
    +materialized: view
    +persist_docs: {relation: true, columns: true}
    staging:
      +schema: ph_staging
      +materialized: ephemeral
    intermediate:
      +schema: ph_staging
      given:
        +materialized: ephemeral
