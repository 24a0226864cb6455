//! Compares a field's CEL rules, and its `allOf`, `anyOf`, `oneOf` and `not`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::fields::{implies, is_new_field, required};
use super::{FieldEffect, Keyword, list, text};

/// Matches CEL rules, without their spaces, that hold for any object which lacks the captured field. An example
/// is `!has(self.tls)||self.port==443`.
static ONLY_WITH_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"!has\(self\.(\w+)\)\|\|[^?]*",
        r"has\(self\.(\w+)\)\?[^?]*:true",
        r"!\(has\(self\.(\w+)\)&&has\([\w.]+\)\)",
        r"!\(has\([\w.]+\)&&has\(self\.(\w+)\)\)",
    ];
    Regex::new(&format!("^(?:{})$", forms.join("|"))).expect("the pattern is valid")
});

pub(super) fn changes(old: &Value, new: &Value) -> Vec<FieldEffect> {
    let keywords = [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not];
    let changed = keywords.into_iter().filter(|keyword| keyword.get(old) != keyword.get(new));
    let effects = changed.filter_map(|keyword| match is_met(keyword, old, new) {
        true => (!keyword.get(old).is_null()).then(|| keyword.widened()),
        false => Some(keyword.narrowed(required_choices(keyword.get(new)))),
    });
    effects.chain(rules(old, new)).collect()
}

/// Whether every value that was valid meets the keyword's new value.
fn is_met(keyword: Keyword, old: &Value, new: &Value) -> bool {
    let (before, after) = (keyword.get(old), keyword.get(new));
    let [known, choices] =
        [before, after].map(|it| list(it).iter().map(Value::to_string).collect::<BTreeSet<_>>());
    let added = || list(after).iter().filter(|it| !known.contains(&it.to_string()));
    // A condition that requires a new field matches nothing that could be written before.
    let never_matched =
        |condition: &Value| required(condition).iter().any(|name| is_new_field(name, old, new));
    let meets_a_choice = |schema: &Value| {
        choices.contains(&schema.to_string()) || list(after).iter().any(|choice| implies(schema, choice))
    };
    let all_meet_a_choice =
        |keyword: Keyword| !keyword.get(old).is_null() && list(keyword.get(old)).iter().all(meets_a_choice);
    match keyword {
        _ if after.is_null() => true,
        Keyword::AllOf => added().all(|it| list(before).iter().chain([old]).any(|own| implies(own, it))),
        Keyword::AnyOf => {
            is_int_or_string(new, after)
                || all_meet_a_choice(Keyword::AnyOf)
                || all_meet_a_choice(Keyword::OneOf)
                || meets_a_choice(old)
        }
        Keyword::OneOf if before.is_null() => {
            added().filter(|it| !never_matched(it)).exactly_one().is_ok_and(|only| implies(old, only))
        }
        Keyword::OneOf => known.is_subset(&choices) && added().all(never_matched),
        _ => never_matched(after) || (!before.is_null() && implies(after, before)),
    }
}

/// Whether `anyOf` only repeats `x-kubernetes-int-or-string`, as generators write it.
fn is_int_or_string(schema: &Value, choices: &Value) -> bool {
    schema["x-kubernetes-int-or-string"] == true && list(choices).iter().all(|it| it["type"].is_string())
}

/// The fields as `a, b`, if each choice does nothing but require one field.
fn required_choices(choices: &Value) -> Option<String> {
    let name = |choice: &Value| match list(&choice["required"]) {
        [name] if choice.as_object()?.len() == 1 => text(name),
        _ => None,
    };
    Some(choices.as_array()?.iter().map(name).collect::<Option<Vec<_>>>()?.join(", "))
}

fn rules(old: &Value, new: &Value) -> Vec<FieldEffect> {
    let keyword = Keyword::Validations;
    let expression = |rule: &Value| without_spaces(rule["rule"].as_str().unwrap_or_default());
    let [before, after] =
        [old, new].map(|it| list(keyword.get(it)).iter().map(expression).collect::<BTreeSet<_>>());
    let is_met = |rule: &str| {
        let field = ONLY_WITH_FIELD.captures(rule).and_then(|found| found.iter().skip(1).flatten().next());
        let has_more_alternatives =
            !rule.contains('?') && rule.match_indices("||").any(|(at, _)| before.contains(&rule[..at]));
        before.contains(rule)
            || has_more_alternatives
            || field.is_some_and(|it| is_new_field(it.as_str(), old, new))
    };
    let stricter = list(keyword.get(new)).iter().filter(|rule| !is_met(&expression(rule)));
    let effects =
        stricter.map(|rule| keyword.narrowed(text(&rule["message"]).or(text(&rule["rule"])))).collect_vec();
    if effects.is_empty() && !before.is_subset(&after) { vec![keyword.widened()] } else { effects }
}

/// Removes the whitespace from a CEL rule, except within its strings.
fn without_spaces(rule: &str) -> String {
    let parts = rule.split_inclusive(['\'', '"']).enumerate();
    parts
        .map(|(at, part)| if at % 2 == 0 { part.split_whitespace().collect() } else { part.to_owned() })
        .collect()
}
