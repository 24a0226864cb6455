//! Changes that need no action from a user: versions, images, flags and the like.

use std::collections::HashSet;

use itertools::Itertools;

use super::bullet::{Bullet, bold, capital, named};
use crate::kubernetes::{ImageChange, resource_group};
use crate::model::words::and;
use crate::model::{Attribute, Expect, Kind, ObjectKind};
use crate::notes::{ComponentChange, Difference, Effect, VersionStep};
use crate::render::escape::{code, markdown};

/// A line names this many versions, and folds more away.
const NAMED_VERSIONS: usize = 8;

fn values(change: &Difference) -> (&str, &str) {
    (change.from.as_deref().unwrap_or_default(), change.to.as_deref().unwrap_or_default())
}

/// What happened to one component's versions and images.
pub(super) fn versions<'a>(
    name: &str,
    component: Option<&ComponentChange>,
    changes: &[&'a Difference],
) -> Vec<Bullet> {
    let with = |attribute| changes.iter().filter(move |change| change.effect == Effect::Altered(attribute));
    let image_lists = with(Attribute::Images).filter_map(|change| change.values.as_ref());
    let images = (image_lists.filter(|it| it.new != Expect::Varies))
        .flat_map(|it| it.old.image_changes(&it.new))
        .collect_vec();
    let image_step = |change: &ImageChange<'a>| match *change {
        ImageChange::Retagged(old, new) | ImageChange::Moved(old, new) if old.version != new.version => {
            Some((format!("image {}", code(new.name())), old.distinct_versions(new)))
        }
        _ => None,
    };
    let charts = with(Attribute::Chart).map(|chart| ("the chart".to_owned(), values(chart)));

    let verb = |step| match step {
        VersionStep::Upgraded => Some("Upgraded"),
        VersionStep::Downgraded => Some("Downgraded"),
        VersionStep::Updated => Some("Updated"),
        VersionStep::Added | VersionStep::Removed | VersionStep::Kept => None,
    };
    let whole = component.and_then(|it| Some((verb(it.change)?, it.from.as_deref()?, it.to.as_deref()?)));
    let bare = |(from, to): (&str, &str)| [from, to].map(|it| it.trim_start_matches('v').to_owned());
    let parts = (charts.chain(images.iter().filter_map(image_step)))
        .filter(|(_, step)| whole.is_none_or(|(_, from, to)| bare(*step) != bare((from, to))))
        .map(|(part, (from, to))| match to {
            "*" => format!("{part} from {} to a tag that differs from run to run", markdown(from)),
            _ => format!("{part} from {} to {}", markdown(from), markdown(to)),
        })
        .unique()
        .collect_vec();
    let (listed, details) = match parts.len() {
        ..=NAMED_VERSIONS => (and(&parts), Vec::new()),
        count => (format!("{count} images"), parts),
    };
    let line = match whole {
        Some((verb, from, to)) => {
            let rest = if listed.is_empty() { listed } else { format!(" This also takes {listed}.") };
            Some(format!("{verb} {} from {} to {}.{rest}", bold(name), markdown(from), markdown(to)))
        }
        None => (!listed.is_empty()).then(|| format!("Updated {}: {listed}.", bold(name))),
    };
    line.map(|line| Bullet::new(line).with(details)).into_iter().chain(image_sources(name, &images)).collect()
}

/// Images that moved to another repository, or that were added or removed.
fn image_sources(name: &str, images: &[ImageChange<'_>]) -> Option<Bullet> {
    let phrase = |change: &ImageChange<'_>| match change {
        ImageChange::Moved(old, new) => {
            Some(format!("now pulls {} in place of {}", code(new.repository), code(old.repository)))
        }
        ImageChange::Added(image) => Some(format!("now also runs {}", code(image))),
        ImageChange::Removed(image) => Some(format!("no longer runs {}", code(image))),
        ImageChange::Retagged(..) => None,
    };
    let phrases = images.iter().filter_map(phrase).unique().collect_vec();
    let is_pulled =
        images.iter().any(|change| matches!(change, ImageChange::Moved(..) | ImageChange::Added(_)));
    let advice = if is_pulled { " If you mirror images, update your mirror." } else { "" };
    match phrases.len() {
        0 => None,
        1 | 2 => Some(Bullet::new(format!("{} {}.{advice}", bold(name), and(phrases)))),
        count => Some(
            Bullet::new(format!("{count} images of {} moved, came or went.{advice}", bold(name)))
                .with(phrases.iter().map(|phrase| format!("It {phrase}."))),
        ),
    }
}

/// Any other change to something that stays. `added` has the group-versions that are reported as new.
pub(super) fn other(change: &Difference, added: &HashSet<&str>) -> Option<String> {
    let (subject, (from, to)) = (code(&change.subject), values(change));
    Some(match change.effect {
        _ if change.has_kind(Kind::Flag) => flag(change)?,
        Effect::Reordered => format!("Admission plugin {subject} now runs {}.", markdown(to)),
        Effect::Altered(Attribute::Ready) => idle(change),
        Effect::Altered(Attribute::Images) if change.values.as_ref()?.new == Expect::Varies => {
            format!("The images of {} now differ from run to run.", named(change))
        }
        Effect::Altered(Attribute::Versions) => {
            let is_reported = |version: &&str| {
                added.contains(format!("{}/{version}", resource_group(&change.subject)).as_str())
            };
            let gained = change.lost_and_gained()[1]
                .iter()
                .copied()
                .filter(|version| !is_reported(version))
                .map(code)
                .collect_vec();
            if gained.is_empty() {
                return None;
            }
            format!("CRD {subject} now also serves {}.", and(gained))
        }
        Effect::Altered(Attribute::Stored) => format!("CRD {subject} is now stored as {}.", code(to)),
        Effect::Altered(Attribute::Type) => format!("Workload {subject} is now a {}.", markdown(to)),
        Effect::Altered(Attribute::Count) => {
            format!(
                "The number of {} nodes goes from {} to {}.",
                markdown(&change.subject),
                markdown(from),
                markdown(to)
            )
        }
        _ => return None,
    })
}

pub(super) fn idle(change: &Difference) -> String {
    let state = match change.object.as_ref().map(|id| &id.kind) {
        Some(ObjectKind::DaemonSet) => "now runs on no node",
        Some(ObjectKind::Deployment | ObjectKind::StatefulSet) | None => "is scaled to zero",
        Some(_) => "is suspended",
    };
    format!("{} {state}.", capital(&named(change)))
}

/// One line for each pair of old and new kubelet versions, whatever the nodes' roles.
pub(super) fn kubelets<'a>(changes: impl Iterator<Item = &'a Difference>) -> impl Iterator<Item = Bullet> {
    let steps =
        changes.filter(|change| change.effect == Effect::Altered(Attribute::Kubelet)).map(values).unique();
    steps.map(|(from, to)| Bullet::new(format!("Kubelets go from {} to {}.", markdown(from), markdown(to))))
}

fn flag(change: &Difference) -> Option<String> {
    // If a flag's value is not compared, `from` and `to` have the flag's name.
    let value = |value: &Option<String>| value.as_deref().filter(|value| *value != change.subject).map(code);
    let id = change.object.as_ref()?;
    let (program, name) = (id.namespace.as_deref().map_or("The apiserver".to_owned(), code), code(&id.name));
    Some(match (value(&change.from), value(&change.to)) {
        (from, to) if change.subject == "--feature-gates" && (from.is_some() || to.is_some()) => {
            gates(change)
        }
        (Some(from), Some(to)) => format!("{program}'s {name} goes from {from} to {to}."),
        (_, Some(to)) => format!("{program} now has {name} set to {to}."),
        _ if change.effect == Effect::Added => format!("{program} now has {name} set."),
        _ => format!("{program} no longer has {name} set."),
    })
}

fn gates(change: &Difference) -> String {
    let [lost, gained] = change
        .lost_and_gained()
        .map(|gates| gates.into_iter().filter_map(|gate| gate.split_once('=')).collect_vec());
    let set = gained.iter().map(|(gate, value)| {
        format!("{} is now {}", code(gate), if *value == "true" { "on" } else { "off" })
    });
    let unset = lost.iter().filter(|(gate, _)| !gained.iter().any(|(other, _)| other == gate));
    format!(
        "Feature gate {}.",
        and(set.chain(unset.map(|(gate, _)| format!("{} is back at its default", code(gate)))))
    )
}
