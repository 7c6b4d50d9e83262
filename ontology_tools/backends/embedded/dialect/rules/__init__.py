"""The table of rules, in the order in which they apply.

Each works around one fault or gap of GraphForge 0.5.2, and has its cases under its own name in
tests/backends/dialect/, in cases.py or write_cases.py. A test fails for a rule that none of its cases needs: delete
that rule.
"""

from collections import defaultdict
from collections.abc import Sequence

from ontology_tools.backends.embedded.dialect.building import Program
from ontology_tools.backends.embedded.dialect.rules import (
    arguments,
    chance,
    choices,
    lists,
    matching,
    names,
    projections,
    results,
    scalars,
    temporals,
    writes,
)
from ontology_tools.backends.embedded.dialect.rules.kit import ExpressionRule, ProgramRule
from ontology_tools.syntax.tree import Expr

Rule = ProgramRule | ExpressionRule

RULES: Sequence[Rule] = (
    # On the statement as its author wrote it.
    chance.uuids_of_one_row,
    chance.uuids_from_rand,
    arguments.counts_written_in,
    arguments.property_maps_spread,
    arguments.unwound_rows,
    arguments.uneven_values_refused,
    results.lookalike_maps_refused,
    results.union_parts_end_plainly,
    results.all_properties,
    results.entities_read_again,
    matching.self_loops_over_a_length,
    matching.labels_along_a_path,
    matching.optional_match_sees_only_entities,
    matching.optional_match_sees_no_other_relationship,
    matching.entities_in_nested_loops,
    matching.relationships_used_once,
    matching.entities_matched_again,
    matching.null_node_matches_nothing,
    writes.set_reads_its_own_result,
    writes.on_match_reads_the_node,
    writes.merge_limits,
    writes.merge_points_right,
    writes.patterns_after_writes,
    writes.properties_after_writes,
    writes.label_moved_to_itself,
    writes.keys_after_writes,
    writes.merge_on_numbers,
    writes.set_on_null,
    choices.widened_integers,
    names.named_keys_escaped,
    names.pattern_keys_escaped,
    names.set_keys_escaped,
    names.computed_keys_escaped,
    names.keys_unescaped,
    writes.values_before_the_write,
    chance.one_rand_for_all_rows,
    matching.several_types_over_a_length,
    matching.backticks_in_names,
    results.union_columns_keep_their_types,
    results.returned_numbers_keep_their_type,
    projections.aggregates_apart,
    projections.no_groups_of_no_rows,
    projections.filter_apart,
    projections.loops_in_sort_keys,
    projections.order_carried_on,
    projections.skip_needs_a_limit,
    matching.exists_with_other_nodes,
    choices.empty_list_before_plus,
    scalars.checked_arithmetic,
    # On each expression, from the inside out. The first that changes it is the last to see it.
    scalars.null_operand,
    lists.loop_over_nothing,
    lists.loops_fail_aloud,
    lists.null_index,
    scalars.string_plus_number,
    scalars.division_by_zero,
    scalars.integer_beside_float,
    scalars.to_string,
    scalars.conversions,
    scalars.rounding,
    scalars.size_in_characters,
    scalars.length_of_paths_only,
    scalars.trimming,
    scalars.substrings,
    scalars.splitting,
    scalars.regex_matches_whole,
    scalars.missing_synonyms,
    temporals.temporal_constructors,
    temporals.temporal_fields,
    temporals.timestamp,
    temporals.extremes,
    choices.branches_keep_their_types,
    matching.subqueries_as_comprehensions,
    matching.entities_compared_by_id,
    matching.label_of_a_value,
    projections.count_skips_nulls,
    projections.sum_of_nothing,
    projections.map_projection,
    # On what the others have made.
    matching.ids_refused,
    projections.nulls_sort_last,
    matching.entity_values_boxed,
    projections.outer_values_before_the_loop,
    arguments.typed_arguments,
)


def apply(program: Program, rules: Sequence[Rule] = RULES) -> None:
    waiting: list[ExpressionRule] = []
    for rule in rules:
        if isinstance(rule, ExpressionRule):
            waiting.append(rule)
            continue
        if waiting:
            _rewrite_expressions(program, waiting)
            waiting = []
        rule(program)


def _rewrite_expressions(program: Program, rules: list[ExpressionRule]) -> None:
    by_op = defaultdict(list)
    for rule in rules:
        for op in rule.ops:
            by_op[op].append(rule.rewrite)

    def rewritten(expr: Expr) -> Expr:
        if expr.args:
            expr = expr.over(map(rewritten, expr.args))
        for rewrite in by_op.get(expr.op, ()):
            if new := rewrite(expr):
                return new
        return expr

    for clause in program.clauses:
        clause.change(rewritten)
