panelhouse:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('PANELHOUSE_DB', 'panelhouse.duckdb') }}"
      threads: 1
      keep_open: false
