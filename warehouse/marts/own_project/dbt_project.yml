name: my_models
profile: panelhouse

flags:
  send_anonymous_usage_stats: false
  log_level_file: none
  # panelhouse's project sets these paths, so that nothing is written where it is installed.
  warn_error_options:
    silence: [ConfigLogPathDeprecation, ConfigTargetPathDeprecation, DeprecationsSummary]

models:
  my_models:
    # A schema of their own, so that none of these models can replace a table of panelhouse's.
    +schema: custom
    +materialized: view
    +persist_docs: {relation: true, columns: true}
