//! Changes that ask nothing of a user: versions, images, flags and webhooks.

use itertools::Itertools;

use super::bullet::{Bullet, NAMED, bold};
use crate::kubernetes::{ImageChange, fails_more_openly, resource_group};
use crate::model::{Attribute, Kind};
use crate::notes::{ComponentChange, Difference, Effect, Step};
use crate::render::escape::{code, markdown};
use crate::words::{self, and};

fn values(change: &Difference) -> (&str, &str) {
    (change.from.as_deref().unwrap_or_default(), change.to.as_deref().unwrap_or_default())
}

/// What happened to one component's versions and images.
pub(super) fn versions(
    name: &str,
    component: Option<&ComponentChange>,
    changes: &[&Difference],
) -> Vec<Bullet> {
    let of = |attribute| changes.iter().filter(move |change| change.effect == Effect::Altered(attribute));
    let images = of(Attribute::Images)
        .flat_map(|change| change.values.iter().flat_map(|it| it.old.image_changes(&it.new)))
        .collect_vec();
    let steps = |change: &ImageChange<'_>| match *change {
        ImageChange::Retagged(old, new) | ImageChange::Moved(old, new) if old.version != new.version => {
            let (from, to) = old.telling_versions(new);
            Some(format!("image {} from {} to {}", code(new.name()), markdown(from), markdown(to)))
        }
        _ => None,
    };
    let charts = of(Attribute::Chart).map(|chart| {
        format!("the chart from {} to {}", markdown(values(chart).0), markdown(values(chart).1))
    });
    let steps = charts.chain(images.iter().filter_map(steps)).unique().collect_vec();

    let verb = |step| match step {
        Step::Upgraded => Some("Upgraded"),
        Step::Downgraded => Some("Downgraded"),
        Step::Updated => Some("Updated"),
        Step::Added | Step::Removed | Step::Kept => None,
    };
    let whole = component.and_then(|it| Some((verb(it.change)?, it.from.as_deref()?, it.to.as_deref()?)));
    let step = match whole {
        Some((verb, from, to)) => {
            let (from, to) = (markdown(from), markdown(to));
            let is_same_step = |change: &ImageChange<'_>| matches!(change, ImageChange::Retagged(old, new) if Some(old.telling_versions(*new)) == whole.map(|(_, from, to)| (from, to)));
            let others = if images.iter().all(is_same_step) { Vec::new() } else { steps };
            Some(Bullet::new(format!("{verb} {} from {from} to {to}.", bold(name))).with(others))
        }
        None if steps.is_empty() => None,
        None if steps.len() <= NAMED => Some(Bullet::new(format!("Updated {}: {}.", bold(name), and(steps)))),
        None => Some(Bullet::new(format!("Updated {} parts of {}.", steps.len(), bold(name))).with(steps)),
    };
    step.into_iter().chain(sources(name, &images)).collect()
}

/// Images that come from elsewhere, or that are new or gone.
fn sources(name: &str, images: &[ImageChange<'_>]) -> Option<Bullet> {
    let phrase = |change: &ImageChange<'_>| match change {
        ImageChange::Moved(old, new) => {
            Some(format!("now pulls {} in place of {}", code(new.repository), code(old.repository)))
        }
        ImageChange::Added(image) => Some(format!("now also runs {}", code(image))),
        ImageChange::Removed(image) => Some(format!("no longer runs {}", code(image))),
        ImageChange::Retagged(..) => None,
    };
    let mut phrases = images.iter().filter_map(phrase).unique();
    let (first, rest) = (phrases.next()?, phrases.collect_vec());
    let more = if rest.is_empty() {
        String::new()
    } else {
        format!(", with {} of that kind", words::count(rest.len(), "more change"))
    };
    let is_pulled =
        images.iter().any(|change| matches!(change, ImageChange::Moved(..) | ImageChange::Added(_)));
    let advice = if is_pulled { " If you mirror images, update your mirror." } else { "" };
    Some(Bullet::new(format!("{} {first}{more}.{advice}", bold(name))).with(rest))
}

/// Any other change to something that stays. `added` has the group-versions that are reported as new.
pub(super) fn other(change: &Difference, added: &[Difference]) -> Option<Bullet> {
    let (subject, (from, to)) = (code(&change.subject), values(change));
    let [old, new] = change.lists();
    Some(Bullet::new(match change.effect {
        _ if change.is_of(Kind::Flag) => flag(change),
        Effect::Reordered => format!("Admission plugin {subject} now runs {}.", markdown(to)),
        Effect::Altered(Attribute::Schema) if change.fields.is_empty() => {
            format!("The schema of CRD {subject} of {} changed.", bold(&change.addon))
        }
        Effect::Altered(Attribute::Versions) => {
            let is_told = |version: &&str| {
                added
                    .iter()
                    .any(|api| api.subject == format!("{}/{version}", resource_group(&change.subject)))
            };
            let gained = change.lost_and_gained()[1]
                .iter()
                .copied()
                .filter(|version| !is_told(version))
                .map(code)
                .collect_vec();
            if gained.is_empty() {
                return None;
            }
            format!("CRD {subject} now also serves {}.", and(gained))
        }
        Effect::Altered(Attribute::Stored) => format!("CRD {subject} is now stored as {}.", code(to)),
        Effect::Altered(Attribute::FailurePolicy)
            if fails_more_openly(old.iter().copied(), new.iter().copied()) =>
        {
            format!("Webhook {subject} now fails open: while it is down, requests pass unchecked.")
        }
        Effect::Altered(Attribute::FailurePolicy) => {
            format!("Webhook {subject} now fails closed: while it is down, requests are refused.")
        }
        Effect::Altered(Attribute::Phases) => {
            let [now, was] = [new, old].map(|phases| markdown(&and(phases)));
            format!("Webhook {subject} is now {now}, and was {was}.")
        }
        Effect::Altered(Attribute::FailsOpen) => {
            format!("Webhook {subject} now fails open as {}, and did as {}.", markdown(to), markdown(from))
        }
        Effect::Reconfigured => format!(
            "In {subject}, {} goes from {} to {}.",
            code(change.setting.as_deref()?),
            code(from),
            code(to)
        ),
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
    }))
}

/// One line for each step, whatever the nodes' roles.
pub(super) fn kubelets<'a>(changes: impl Iterator<Item = &'a Difference>) -> impl Iterator<Item = Bullet> {
    let steps =
        changes.filter(|change| change.effect == Effect::Altered(Attribute::Kubelet)).map(values).unique();
    steps.map(|(from, to)| Bullet::new(format!("Kubelets go from {} to {}.", markdown(from), markdown(to))))
}

fn flag(change: &Difference) -> String {
    // Where a flag's value is each cluster's own, it has only its name.
    let value = |value: &Option<String>| value.as_deref().filter(|value| *value != change.subject).map(code);
    let subject = code(&change.subject);
    match (value(&change.from), value(&change.to)) {
        (from, to) if change.subject == "--feature-gates" && (from.is_some() || to.is_some()) => {
            gates(change)
        }
        (Some(from), Some(to)) => format!("The apiserver's {subject} goes from {from} to {to}."),
        (_, Some(to)) => format!("The apiserver now has {subject} set to {to}."),
        _ if change.effect == Effect::Added => format!("The apiserver now has {subject} set."),
        _ => format!("The apiserver no longer has {subject} set."),
    }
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
