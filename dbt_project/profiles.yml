panelhouse:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('PANELHOUSE_DB', 'panelhouse.duckdb') }}"
      threads: 1
      keep_open: false
    # For a file whose name dbt cannot use as a database's, such as main.duckdb or one with a quote in it.
    attached:
      type: duckdb
      path: ":memory:"
      database: warehouse
      attach:
        - path: "{{ env_var('PANELHOUSE_DB', 'panelhouse.duckdb') }}"
          alias: warehouse
      settings:
        search_path: warehouse.main
      threads: 1
    # For panelhouse itself, which already has such a file open under this alias. Nothing is attached.
    joined:
      type: duckdb
      path: "{{ env_var('PANELHOUSE_DB', 'panelhouse.duckdb') }}"
      database: joined
      attach:
        - {path: ":memory:", alias: joined}
      threads: 1
      keep_open: false
