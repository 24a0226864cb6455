//! A deviation's items, as the lines under its summary. Nothing here is escaped.

use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::compare::{Deviation, Item};
use crate::model::{DeviationType, Kind, ProblemKind, Topic, words};

/// A chart's upgrade can change hundreds of fields. This many are listed for each kind of object.
const MOST_CHANGES: usize = 8;

/// A list has at most `most` names. With `usize::MAX`, nothing is left out or shortened.
pub(super) fn lines(deviation: &Deviation, most: usize) -> Vec<String> {
    let lists_all = most == usize::MAX;
    let listed =
        deviation.items.iter().filter(|item| !item.is_in_summary && (lists_all || !item.is_verbose_only));
    let mut lines = Vec::new();
    for ((label, are_changes), items) in
        group_in_order(listed.map(|item| ((label(deviation, item), is_changed_field(item)), item)))
    {
        // The subject of any other object begins with its kind, as `ConfigMap shop/web`.
        let is_labelled = label != Kind::Object.noun();
        let lead = if is_labelled { format!("{label} ") } else { String::new() };
        match are_changes {
            true => lines.extend(changed_fields(&lead, &items, most)),
            false => lines.push(lead + &words::some(items.into_iter().map(text).unique(), most)),
        }
    }
    lines
}

/// Each change once, after all the objects that have it: `workload shop/cart, shop/web: images (v1 → v2)`. Several
/// changes of the same objects get a line each, under the objects' names.
fn changed_fields(lead: &str, items: &[&Item], most: usize) -> Vec<String> {
    let lists_all = most == usize::MAX;
    let change = |item: &Item| {
        let values = item.short_change.clone().filter(|_| !lists_all).unwrap_or_else(|| old_and_new(item));
        format!("{} ({values})", item.field.as_deref().unwrap_or_default())
    };
    let subjects_by_change = group_in_order(items.iter().map(|item| (change(item), item.subject.as_str())));
    let shown = if lists_all { usize::MAX } else { MOST_CHANGES };
    let left_out = subjects_by_change.len().saturating_sub(shown);
    let shown = subjects_by_change.into_iter().take(shown).map(|(change, subjects)| (subjects, change));

    let mut lines = Vec::new();
    for (subjects, changes) in group_in_order(shown) {
        let objects = format!("{lead}{}:", words::some(subjects.iter().unique(), most));
        if let [only] = &changes[..] {
            lines.push(format!("{objects} {only}"));
        } else {
            lines.push(objects);
            lines.extend(changes.iter().map(|change| format!("  {change}")));
        }
    }
    if left_out > 0 {
        let changes = words::count(left_out, &format!("more {lead}change"));
        lines.push(format!("and {changes}, which -v and the JSON report list"));
    }
    lines
}

fn group_in_order<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

fn is_changed_field(item: &Item) -> bool {
    item.field.is_some() && item.change == DeviationType::Changed
}

fn old_and_new(item: &Item) -> String {
    [&item.expected, &item.actual].into_iter().flatten().join(" → ")
}

/// What an item is, beyond its label.
pub(super) fn text(item: &Item) -> String {
    let subject = [&item.subject].into_iter().chain(&item.field).join(" ");
    let has_no_name =
        matches!(item.kind, Topic::Problem(ProblemKind::Etcd | ProblemKind::Fatal | ProblemKind::Other));
    match (item.change, &item.expected, &item.actual) {
        (DeviationType::Missing | DeviationType::Unexpected, ..) | (_, None, None) => subject,
        (DeviationType::Restart | DeviationType::NeverServed, _, Some(what)) => what.clone(),
        (_, None, Some(cause)) if has_no_name => format!("({cause})"),
        (_, Some(old), Some(new)) if *old == subject || *new == subject => old_and_new(item),
        _ => format!("{subject} ({})", old_and_new(item)),
    }
}

/// `missing service`, or only `service` where the row already says how it deviates.
pub(super) fn label(deviation: &Deviation, item: &Item) -> String {
    use DeviationType::{Count, Incomplete, Missing, Slow, Unexpected};
    let noun = item.kind.noun();
    match item.change {
        Missing if deviation.kind == Incomplete => format!("unseen {noun}"),
        change @ (Missing | Unexpected | Count | Slow) if change != deviation.kind => {
            format!("{change} {noun}")
        }
        _ => noun.to_owned(),
    }
}
