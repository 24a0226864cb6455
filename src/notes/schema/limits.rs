//! Compares what one field allows by itself: its type, values, bounds, format and uniqueness.

use std::collections::BTreeSet;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::{FieldEffect, Keyword, list, text};

/// The formats that the apiserver checks, without dashes. It ignores the others, even `int32`.
const CHECKED_FORMATS: &str = "bsonobjectid uri email hostname ipv4 ipv6 cidr mac uuid uuid3 uuid4 uuid5 isbn \
    isbn10 isbn13 creditcard ssn hexcolor rgbcolor byte date duration datetime k8sshortname k8slongname";

/// Each bound, with the type that it applies to, and 1 for an upper bound or -1 for a lower one.
const BOUNDS: [(Keyword, &str, f64); 8] = [
    (Keyword::Minimum, "integer", -1.0),
    (Keyword::Maximum, "integer", 1.0),
    (Keyword::MinLength, "string", -1.0),
    (Keyword::MaxLength, "string", 1.0),
    (Keyword::MinItems, "array", -1.0),
    (Keyword::MaxItems, "array", 1.0),
    (Keyword::MinProperties, "object", -1.0),
    (Keyword::MaxProperties, "object", 1.0),
];

fn type_name(schema: &Value) -> &str {
    let untyped = if schema["x-kubernetes-int-or-string"] == true { "integer or string" } else { "any" };
    schema["type"].as_str().unwrap_or(untyped)
}

/// Whether the schema accepts values of this type.
pub(super) fn accepts_type(schema: &Value, wanted: &str) -> bool {
    match (type_name(schema), wanted) {
        ("any", _) | ("number", "integer") | ("integer or string", "integer" | "string") => true,
        (own, _) => own == wanted,
    }
}

pub(super) fn type_change(old: &Value, new: &Value) -> Option<FieldEffect> {
    let (from, to) = (type_name(old), type_name(new));
    let retyped = || FieldEffect::Retyped { from: from.to_owned(), to: to.to_owned() };
    (from != to).then(|| if accepts_type(new, from) { Keyword::Type.widened() } else { retyped() })
}

pub(super) fn changes(old: &Value, new: &Value) -> Vec<FieldEffect> {
    let bounds = BOUNDS.into_iter().filter(|(_, applies_to, _)| accepts_type(old, applies_to));
    let default =
        (old["default"] != new["default"]).then(|| FieldEffect::Default { to: text(&new["default"]) });
    let others =
        [nullable(old, new), multiple(old, new), pattern(old, new), format(old, new), unique(old, new)];
    (bounds.filter_map(|(keyword, _, sign)| bound(keyword, sign, old, new)))
        .chain(others.into_iter().flatten())
        .chain(values(old, new))
        .chain(default)
        .chain(merging(old, new))
        .collect()
}

/// The effect of a change in a keyword's value. `is_met` says whether every value that was valid meets the new
/// limit.
fn compare(keyword: Keyword, old: &Value, new: &Value, is_met: impl FnOnce() -> bool) -> Option<FieldEffect> {
    match (keyword.get(old), keyword.get(new)) {
        (before, after) if before == after => None,
        (_, after) if !after.is_null() && !is_met() => Some(keyword.narrowed(text(after))),
        (before, _) => (!before.is_null()).then(|| keyword.widened()),
    }
}

fn nullable(old: &Value, new: &Value) -> Option<FieldEffect> {
    match [old, new].map(|it| *Keyword::Nullable.get(it) == true) {
        [true, false] if type_name(new) != "any" => Some(Keyword::Nullable.narrowed(None)),
        [false, true] if type_name(new) != "any" => Some(Keyword::Nullable.widened()),
        _ => None,
    }
}

fn values(old: &Value, new: &Value) -> Vec<FieldEffect> {
    let [before, after] =
        [old, new].map(|it| list(Keyword::Enum.get(it)).iter().filter_map(text).collect::<BTreeSet<_>>());
    match (before.is_empty(), after.is_empty()) {
        (true, false) => vec![Keyword::Enum.narrowed(Some(after.iter().join(", ")))],
        (false, true) => vec![Keyword::Enum.widened()],
        _ => {
            let [lost, gained] =
                [&before - &after, &after - &before].map(|it| (!it.is_empty()).then(|| Vec::from_iter(it)));
            let lost = lost.map(|values| FieldEffect::LostValues { values });
            lost.into_iter().chain(gained.map(|values| FieldEffect::GainedValues { values })).collect()
        }
    }
}

/// The keyword that makes this bound exclusive, if the schema sets it.
fn exclusive(keyword: Keyword, schema: &Value) -> Option<Keyword> {
    let exclusive = match keyword {
        Keyword::Minimum => Keyword::ExclusiveMinimum,
        Keyword::Maximum => Keyword::ExclusiveMaximum,
        _ => return None,
    };
    (*exclusive.get(schema) == true).then_some(exclusive)
}

/// The most extreme value that a bound allows. It is multiplied by `sign`, so that a larger result allows more
/// for lower bounds too.
fn stated_limit(keyword: Keyword, sign: f64, schema: &Value, is_integer: bool) -> f64 {
    let limit = keyword.get(schema).as_f64().map_or(f64::INFINITY, |bound| bound * sign);
    let limit = if exclusive(keyword, schema).is_some() { limit.next_down() } else { limit };
    if is_integer { limit.floor() } else { limit }
}

/// Like [`stated_limit`], but also counts what the schema's enum and required fields imply.
fn actual_limit(keyword: Keyword, sign: f64, schema: &Value) -> f64 {
    let implied = match keyword {
        Keyword::MinProperties => -(list(&schema["required"]).len() as f64),
        Keyword::MinLength | Keyword::MinItems => 0.0,
        _ => f64::INFINITY,
    };
    let size = |value: &Value| match keyword {
        Keyword::Minimum | Keyword::Maximum => value.as_f64(),
        _ => value.as_str().map(|text| text.chars().count() as f64),
    };
    let listed = list(Keyword::Enum.get(schema)).iter().filter_map(size).map(|it| it * sign).reduce(f64::max);
    let stated = stated_limit(keyword, sign, schema, !accepts_type(schema, "number"));
    stated.min(implied).min(listed.unwrap_or(f64::INFINITY))
}

fn bound(keyword: Keyword, sign: f64, old: &Value, new: &Value) -> Option<FieldEffect> {
    let [before, after] = [old, new].map(|it| stated_limit(keyword, sign, it, !accepts_type(old, "number")));
    if after < actual_limit(keyword, sign, old) {
        return Some(exclusive(keyword, new).unwrap_or(keyword).narrowed(text(keyword.get(new))));
    }
    (after > before).then(|| keyword.widened())
}

fn multiple(old: &Value, new: &Value) -> Option<FieldEffect> {
    compare(Keyword::MultipleOf, old, new, || {
        let [before, after] = [old, new].map(|it| Keyword::MultipleOf.get(it).as_f64());
        let before = before.or((!accepts_type(old, "number")).then_some(1.0));
        !accepts_type(old, "integer")
            || before.zip(after).is_some_and(|(before, after)| (before / after).fract() == 0.0)
    })
}

fn pattern(old: &Value, new: &Value) -> Option<FieldEffect> {
    compare(Keyword::Pattern, old, new, || {
        let [before, after] = [old, new].map(|it| Keyword::Pattern.get(it).as_str().unwrap_or_default());
        let has_more_alternatives = !before.is_empty() && after.starts_with(&format!("{before}|"));
        let matches_all = |regex: Regex| match list(Keyword::Enum.get(old)) {
            // A pattern without anchors that matches the empty string matches within any string.
            [] => regex.is_match("") && !after.contains(['^', '$', '\\']),
            values => values.iter().filter_map(Value::as_str).all(|value| regex.is_match(value)),
        };
        !accepts_type(old, "string") || has_more_alternatives || Regex::new(after).is_ok_and(matches_all)
    })
}

fn format(old: &Value, new: &Value) -> Option<FieldEffect> {
    let [before, after] = [old, new].map(|schema| {
        let name = schema["format"].as_str()?.replace('-', "");
        CHECKED_FORMATS.split(' ').find(|&checked| checked == name && accepts_type(old, "string"))
    });
    let is_met = matches!(
        (before, after),
        (_, None)
            | (Some("uuid3" | "uuid4" | "uuid5"), Some("uuid"))
            | (Some("isbn10" | "isbn13"), Some("isbn"))
            | (Some("k8sshortname"), Some("k8slongname"))
    );
    compare(Keyword::Format, old, new, || is_met).filter(|_| before != after)
}

fn unique(old: &Value, new: &Value) -> Option<FieldEffect> {
    let [before, after] = [old, new].map(|it| {
        list(Keyword::ListMapKeys.get(it)).iter().filter_map(Value::as_str).collect::<BTreeSet<_>>()
    });
    match [old, new].map(|it| Keyword::ListType.get(it).as_str().unwrap_or("atomic")) {
        // Items that are unique by some keys are also unique by more keys.
        ["map", "map"] if before.is_subset(&after) => {
            (before != after).then(|| Keyword::ListMapKeys.widened())
        }
        [_, "map"] => Some(Keyword::ListMapKeys.narrowed(Some(after.iter().join(", ")))),
        ["atomic", "set"] => Some(Keyword::ListType.narrowed(Some("set".to_owned()))),
        [before, after] => (before != after).then(|| Keyword::ListType.widened()),
    }
}

fn merging(old: &Value, new: &Value) -> Option<FieldEffect> {
    let [was_atomic, is_atomic] = [old, new].map(|it| it["x-kubernetes-map-type"] == "atomic");
    (was_atomic != is_atomic).then_some(FieldEffect::Merging { is_atomic })
}
