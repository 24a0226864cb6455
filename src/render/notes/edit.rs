//! One changed setting in a user's words, such as "added argument `--verbose`".

use itertools::Itertools;

use super::bullet::{grouped, literal, plural};
use crate::evidence::default_value;
use crate::model::words::and;
use crate::model::{Expect, Field, FieldChange, FieldPath, ObjectKind, Value};
use crate::notes::Difference;

/// One changed setting. Two are equal if they make the same change, in any object or container.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edit {
    verb: Verb,
    /// Empty for a setting that is named by its path.
    noun: &'static str,
    /// What was edited, with its values.
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Verb {
    Added,
    Set,
    Changed,
    Removed,
}

impl Edit {
    /// The edit, and the container that it is in. `None` for a difference that is no setting.
    pub fn new(change: &Difference) -> Option<(Self, Option<&str>)> {
        let FieldChange { field: Field::Setting(path), old, new } = change.values.as_ref()? else {
            return None;
        };
        let kind = &change.object.as_ref()?.kind;
        // A setting that affects security gets its own entry, even in a new container or volume.
        let item = change.item.as_ref().filter(|_| change.access.is_none());
        let (container, within) = split_container(item.unwrap_or(path));
        let (noun, name) = noun_and_name(kind, &within);
        let name = literal(name);
        let with_default = |expect: &Expect| match expect {
            Expect::Absent => default_value(kind, path).map_or(Expect::Absent, Expect::Is),
            _ => expect.clone(),
        };
        let (verb, text) = match item {
            Some(_) if *old == Expect::Absent => (Verb::Added, name),
            Some(_) => (Verb::Removed, name),
            None => describe(noun, &name, &with_default(old), &with_default(new)),
        };
        Some((Self { verb, noun, text }, container))
    }
}

/// As ``added arguments `--a` and `--b`; removed label `c` ``.
pub(super) fn in_words<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let groups = grouped(edits.into_iter().sorted().map(|edit| ((edit.verb, edit.noun), &edit.text)));
    let mut phrases = groups.into_iter().map(|((verb, noun), texts)| match noun {
        "" => format!("{verb} {}", and(texts)),
        _ => format!("{verb} {} {}", plural(noun, texts.len()), and(texts)),
    });
    phrases.join("; ")
}

/// The name of the container, and the path within it.
fn split_container(path: &FieldPath) -> (Option<&str>, FieldPath) {
    let inside = ["containers[", "initContainers["].iter().find_map(|list| path.as_str().strip_prefix(list));
    match inside.and_then(|inside| inside.split_once("].")) {
        Some((container, within)) => (Some(container), within.into()),
        None => (None, path.clone()),
    }
}

fn noun_and_name<'a>(kind: &ObjectKind, path: &'a FieldPath) -> (&'static str, &'a str) {
    match path.steps().collect_vec()[..] {
        ["args" | "command", flag] => ("argument", flag),
        ["env", name] => ("environment variable", name),
        ["data" | "binaryData", key] if *kind == ObjectKind::ConfigMap => ("key", key),
        ["labels", key] => ("label", key),
        ["annotations", key] => ("annotation", key),
        ["template", "labels", key] => ("pod label", key),
        ["template", "annotations", key] => ("pod annotation", key),
        ["containers", name] => ("container", name),
        ["initContainers", name] => ("init container", name),
        ["volumes", name] => ("volume", name),
        ["volumeMounts", path] => ("mount", path),
        ["ports", name] => ("port", name),
        ["tolerations", key] => ("toleration", key),
        _ => ("", path.as_str()),
    }
}

fn describe(noun: &str, name: &str, old: &Expect, new: &Expect) -> (Verb, String) {
    let is_set = |it: &Expect| matches!(it.value(), Some(Value::Set(_)));
    match (shown(old), shown(new)) {
        _ if *new == Expect::Varies => (Verb::Changed, format!("{name}, which now differs from run to run")),
        (_, value) if *old == Expect::Absent => match (noun, value, new.value()) {
            ("", Some(value), _) => (Verb::Set, format!("{name} to {value}")),
            ("", None, _) => (Verb::Set, name.to_owned()),
            // A flag without a value is stored as true. A variable's text usually names the Secret or field that
            // its value comes from.
            ("argument", _, Some(Value::Bool(true))) | ("environment variable", _, Some(Value::Text(_))) => {
                (Verb::Added, name.to_owned())
            }
            (_, Some(value), _) => (Verb::Added, format!("{name} (set to {value})")),
            (_, None, _) => (Verb::Added, name.to_owned()),
        },
        (Some(value), _) if *new == Expect::Absent && noun.is_empty() => {
            (Verb::Removed, format!("{name} (was {value})"))
        }
        _ if *new == Expect::Absent => (Verb::Removed, name.to_owned()),
        _ if is_set(old) && is_set(new) => {
            let [lost, gained] =
                old.lost_and_gained(new).map(|members| and(members.into_iter().map(literal)));
            match (lost.is_empty(), gained.is_empty()) {
                (true, _) => (Verb::Added, format!("{gained} to {name}")),
                (_, true) => (Verb::Removed, format!("{lost} from {name}")),
                _ => (Verb::Changed, format!("{name} to have {gained} in place of {lost}")),
            }
        }
        // Several keys or variables are listed in one sentence, so each has its values in brackets.
        (Some(old), Some(new)) if !noun.is_empty() => {
            (Verb::Changed, format!("{name} (now {new}, was {old})"))
        }
        (Some(old), Some(new)) => (Verb::Changed, format!("{name} from {old} to {new}")),
        _ => (Verb::Changed, name.to_owned()),
    }
}

/// `None` for a value that is known only by its digest, or that is a credential.
fn shown(expect: &Expect) -> Option<String> {
    match expect {
        Expect::Range(range) => Some(range.to_string()),
        _ => expect
            .value()
            .filter(|it| !matches!(it, Value::Digest(_) | Value::Hidden))
            .map(|it| literal(&it.to_string())),
    }
}
