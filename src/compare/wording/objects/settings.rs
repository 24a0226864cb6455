//! Rows about changed settings.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::compare::wording::sentence::{NAMED, Wording, components, kind_and_name};
use crate::evidence::default_value;
use crate::model::{Expect, Field, FieldChange, Finding, ProblemKind, Right, RightsChange, Value, words};

pub(super) fn changed<'a>(case: &Case<'_>, heads: &[&'a Finding]) -> Wording<'a> {
    let changes = heads.iter().filter_map(|&head| Some((head, head.field_change()?))).collect_vec();
    let objects = heads.iter().map(|head| kind_and_name(head)).unique().collect_vec();
    let whose = words::some(&objects, NAMED);
    let rights = heads.iter().map(|head| case.rights_changed(head)).collect_vec();
    let mut wording = match changes[..] {
        _ if rights.iter().all(|rights| !rights.is_empty()) => {
            Wording::new(format!("{}, by {whose}", in_words(&rights.concat())))
        }
        [(head, change), ..] if changes.iter().map(|(_, change)| change.edit()).all_equal() => {
            one_edit(head, change, &whose).covers(heads)
        }
        _ => {
            let fields = words::some(changes.iter().map(|(_, change)| &change.field).unique(), NAMED);
            let whose = if objects.len() > NAMED { components(case, heads) } else { whose };
            let mut wording = Wording::new(format!(
                "{} of {whose} changed: {fields}",
                words::count(changes.len(), "setting")
            ));
            wording
                .evidence
                .extend(Some(rights.concat()).filter(|it| !it.is_empty()).map(|it| in_words(&it)));
            wording
        }
    };
    wording.evidence.extend(sources(case, heads));
    wording
}

/// The changed settings under a denial's row, which are its likely cause.
pub(in crate::compare::wording) fn behind_denial(case: &Case<'_>, row: &Row<'_>) -> Option<String> {
    let is_setting = |it: &&Finding| {
        it.info_reason.is_none() && it.field_change().is_some_and(|change| change.field.attribute().is_none())
    };
    let settings = row.effects.iter().copied().filter(is_setting).collect_vec();
    let is_denial = row.heads[0].problem().is_some_and(|problem| problem.kind == ProblemKind::Denied);
    (is_denial && !settings.is_empty()).then(|| format!("likely cause: {}", changed(case, &settings).summary))
}

fn one_edit<'a>(head: &Finding, change: &FieldChange, whose: &str) -> Wording<'a> {
    let (field, [old, new]) = (&change.field, shown(head, change));
    let is_unreadable = |expect: &Expect| matches!(expect.value(), Some(Value::Digest(_) | Value::Hidden));
    let is_unset = |expect: &Expect| *expect == Expect::Absent && default(head, field).is_none();
    let summary = match (&change.old, &change.new) {
        (before, after) if is_unset(before) && is_unreadable(after) => {
            format!("{field} of {whose} is now set")
        }
        (before, _) if is_unset(before) => format!("{field} of {whose} is now set to {new}"),
        (before, after) if is_unset(after) && is_unreadable(before) => {
            format!("{field} of {whose} is no longer set")
        }
        (_, after) if is_unset(after) => format!("{field} of {whose} is no longer set, and was {old}"),
        (before, after) if is_unreadable(before) || is_unreadable(after) => {
            format!("{field} of {whose} has another value")
        }
        _ => format!("{field} of {whose} is now {new}, and was {old}"),
    };
    Wording::new(summary).values_in_summary(old, new)
}

/// The old and the new value. A setting that is left out has its default.
pub(super) fn shown(finding: &Finding, change: &FieldChange) -> [String; 2] {
    [&change.old, &change.new].map(|expect| match default(finding, &change.field) {
        Some(default) if *expect == Expect::Absent => default.to_string(),
        _ if expect.value().and_then(Value::as_text) == Some("") => r#""""#.to_owned(),
        _ => expect.to_string(),
    })
}

fn default(finding: &Finding, field: &Field) -> Option<Value> {
    let Field::Setting(path) = field else { return None };
    default_value(&finding.object.as_ref()?.kind, path)
}

/// Who wrote the objects last, and their names in the cluster where a baseline has other ones.
pub(super) fn sources(case: &Case<'_>, heads: &[&Finding]) -> Vec<String> {
    let objects = heads.iter().filter_map(|head| case.object(head.object.as_ref()?)).collect_vec();
    let names = words::some(objects.iter().filter_map(|object| object.stored_name.as_ref()).unique(), NAMED);
    let writers = words::some(objects.iter().filter_map(|object| object.writer.as_ref()).unique(), NAMED);
    let lines =
        [("named", names), ("last written by", writers)].into_iter().filter(|(_, what)| !what.is_empty());
    lines.map(|(lead, what)| format!("{lead} {what}")).collect()
}

/// As `service account shop/web may now get and list secrets`.
pub(super) fn in_words(changes: &[RightsChange<'_>]) -> String {
    let holder = |holder: &&str| match holder.split_once(' ') {
        Some(("ServiceAccount", name)) => format!("service account {name}"),
        Some((kind, name)) => format!("{} {name}", kind.to_lowercase()),
        None => (*holder).to_owned(),
    };
    let right = |RightsChange { right, is_gained, holders }: &RightsChange<'_>| {
        let (now, is_one) = (if *is_gained { "now" } else { "no longer" }, holders.len() < 2);
        match right {
            Right::Verbs { verbs, resource } if verbs.contains(&"*") => {
                format!("may {now} do anything with {resource}")
            }
            Right::Verbs { verbs, resource } => format!("may {now} {} {resource}", words::and(verbs)),
            Right::Role("ClusterRole cluster-admin") => {
                format!("{} {now} cluster-admin", if is_one { "is" } else { "are" })
            }
            Right::Role(role) => format!("{now} {} {role}", if is_one { "has" } else { "have" }),
        }
    };
    let sentences = changes.chunk_by(|a, b| a.holders == b.holders).map(|same| {
        let who = Some(words::some(same[0].holders.iter().map(holder), NAMED)).filter(|who| !who.is_empty());
        let rights = same.iter().sorted_by_key(|change| !change.is_gained).map(right);
        format!("{} {}", who.as_deref().unwrap_or("whoever is given this role"), words::some(rights, NAMED))
    });
    sentences.take(NAMED).join("; ")
}
