{#- Every expression that differs between engines. duckdb.sql says what each macro returns. -#}
{% macro cast_to_double(expression) %}
    {% do return(adapter.dispatch("cast_to_double", "driftline")(expression)) %}
{% endmacro %}
{% macro cast_to_float32(number) %}
    {% do return(adapter.dispatch("cast_to_float32", "driftline")(number)) %}
{% endmacro %}
{% macro hash_columns(expressions) %}
    {% do return(adapter.dispatch("hash_columns", "driftline")(expressions)) %}
{% endmacro %}
{% macro parse_number(text) %}
    {% do return(adapter.dispatch("parse_number", "driftline")(text)) %}
{% endmacro %}
{% macro format_number(number) %}
    {% do return(adapter.dispatch("format_number", "driftline")(number)) %}
{% endmacro %}
{% macro format_exact_number(number) %}
    {% do return(adapter.dispatch("format_exact_number", "driftline")(number)) %}
{% endmacro %}
{% macro parse_local_timestamp(column, timezone) %}
    {% do return(adapter.dispatch("parse_local_timestamp", "driftline")(column, timezone)) %}
{% endmacro %}
{% macro get_epoch_seconds(timestamp) %}
    {% do return(adapter.dispatch("get_epoch_seconds", "driftline")(timestamp)) %}
{% endmacro %}
{% macro make_double_array(expressions) %}
    {% do return(adapter.dispatch("make_double_array", "driftline")(expressions or ["null"])) %}
{% endmacro %}
{% macro quote_json(text) %} {% do return(adapter.dispatch("quote_json", "driftline")(text)) %} {% endmacro %}
{% macro join_text(text, order_by, separator=", ") %}
    {% do return(
        adapter.dispatch("join_text", "driftline")(
            text, order_by, driftline.quote_literal(separator)
        )
    ) %}
{% endmacro %}
{% macro matches_pattern(text, pattern) %}
    {% do return(adapter.dispatch("matches_pattern", "driftline")(text, driftline.quote_literal(pattern))) %}
{% endmacro %}
{% macro count_matches(text, pattern) %}
    {% do return(adapter.dispatch("count_matches", "driftline")(text, pattern)) %}
{% endmacro %}
{% macro get_cte_hint(should_rescan) %}
    {% do return(adapter.dispatch("get_cte_hint", "driftline")(should_rescan)) %}
{% endmacro %}
{% macro number_copies(select) %}
    {% do return(adapter.dispatch("number_copies", "driftline")(select)) %}
{% endmacro %}
{% macro sum_squares(vector) %}
    {% do return(adapter.dispatch("sum_squares", "driftline")(vector)) %}
{% endmacro %}
{% macro collate_by_code_point(text) %}
    {% do return(adapter.dispatch("collate_by_code_point", "driftline")(text)) %}
{% endmacro %}
{% macro unpivot_parts(parts, defaults) %}
    {% do return(adapter.dispatch("unpivot_parts", "driftline")(parts, defaults)) %}
{% endmacro %}
{% macro get_element(numbers, index) %}
    {% do return(
        adapter.dispatch("get_element", "driftline")(
            numbers | join(","), "cast(" ~ index ~ " as integer) + 1"
        )
    ) %}
{% endmacro %}
{% macro round_up(number) %} {% do return(adapter.dispatch("round_up", "driftline")(number)) %} {% endmacro %}
{% macro add_group_key(select, expression, name) %}
    {% do return(adapter.dispatch("add_group_key", "driftline")(select, expression, name)) %}
{% endmacro %}
