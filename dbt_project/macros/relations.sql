{# DuckDB names a database after its file. Views leave that name out, so the file can be renamed or copied. #}
{% macro ref() %}
    {{- return(builtins.ref(*varargs, **kwargs).include(database=false)) -}}
{% endmacro %}

{% macro source(source_name, table_name) %}
    {{- return(builtins.source(source_name, table_name).include(database=false)) -}}
{% endmacro %}

{% macro generate_schema_name(custom_schema_name, node) %}
    {{- custom_schema_name or target.schema -}}
{% endmacro %}
