//! The Security section. Changes that widen access come first.

use itertools::Itertools;

use super::bullet::{Bullet, bold, by_component, grouped, listing, literal, named, or};
use super::settings;
use crate::model::words::and;
use crate::model::{Attribute, Expect, Field};
use crate::notes::{Access, Difference, Effect, Grant, GrantState, Granted};
use crate::render::escape::{code, markdown};

/// More lines than this are folded by component.
const MOST_LINES: usize = 25;

pub(super) fn bullets(changes: &[Difference]) -> Vec<Bullet> {
    let all = labelled_lines(&changes.iter().collect_vec());
    if all.len() <= MOST_LINES {
        return all.iter().map(Bullet::new).collect();
    }
    let folded = by_component(changes).flat_map(|(name, changes)| {
        let lines = labelled_lines(&changes);
        let summary = format!("{} has {} changes to access.", bold(name), lines.len());
        Bullet::folded(lines, 1, || summary)
    });
    folded.collect()
}

fn labelled_lines(changes: &[&Difference]) -> Vec<String> {
    let others = changes.iter().filter(|it| it.grants.is_empty()).filter_map(|&it| Some((it.access?, it)));
    let others = grouped(others)
        .into_iter()
        .flat_map(|(access, changes)| lines(&changes).into_iter().map(move |line| (access, line)));
    let all = rights_lines(changes).into_iter().chain(others).sorted_by_key(|(access, _)| *access);
    all.map(|(access, line)| format!("{access}: {line}")).collect()
}

fn lines(changes: &[&Difference]) -> Vec<String> {
    let (mut shared, mut edits, mut whole) = (Vec::new(), Vec::new(), Vec::new());
    for &change in changes {
        match (change.effect, rule_phrase(change)) {
            (_, Some(phrase)) => shared.push((phrase, change)),
            (Effect::Added, _) => whole.push((("added", &change.addon), change)),
            (Effect::Removed, _) => whole.push((("removed", &change.addon), change)),
            (Effect::Reconfigured, _) => edits.push(change),
            _ => {}
        }
    }
    let shared =
        grouped(shared).into_iter().map(|(phrase, objects)| format!("{} {phrase}.", and(listing(&objects))));
    let whole =
        grouped(whole).into_iter().map(|((verb, _), objects)| format!("{verb} {}.", and(listing(&objects))));
    let webhooks = changes.iter().filter_map(|it| Some(format!("{} {}.", named(it), webhook_phrase(it)?)));
    webhooks.chain(shared).chain(settings::lines(&edits)).chain(whole).collect()
}

/// A line for each role or binding, and each set of its holders. It counts as wider if they gained anything.
fn rights_lines(changes: &[&Difference]) -> Vec<(Access, String)> {
    let grants = changes
        .iter()
        .flat_map(|change| change.grants.iter().map(|grant| ((named(change), &grant.holders), grant)));
    let line = |((source, holders), grants): ((String, &Vec<String>), Vec<&Grant>)| {
        let rights = rights_in_words(grants.iter().map(|grant| (grant.state, &grant.what)));
        let line = match holders[..] {
            [] => format!("whoever is given {source} {rights}."),
            _ => format!("{} {rights}. This comes from {source}.", and(holders.iter().map(|it| holder(it)))),
        };
        (grants.iter().map(|grant| grant.access()).fold(Access::Narrower, Access::min), line)
    };
    grouped(grants).into_iter().map(line).collect()
}

/// `None` for a change that is not to a webhook's failure policy or phases.
fn webhook_phrase(change: &Difference) -> Option<String> {
    let [was, now] = change.lists().map(|values| markdown(&and(values)));
    Some(match change.effect {
        Effect::Altered(Attribute::FailurePolicy) if change.access == Some(Access::Wider) => {
            "now fails open: while it is down, requests pass unchecked".to_owned()
        }
        Effect::Altered(Attribute::FailurePolicy) => {
            "now fails closed: while it is down, requests are refused".to_owned()
        }
        Effect::Altered(Attribute::Phases) => format!("is now {now}, and was {was}"),
        Effect::Altered(Attribute::FailsOpen) => format!("now fails open as {now}, and did as {was}"),
        _ => return None,
    })
}

fn holder(holder: &str) -> String {
    match holder.split_once(' ').unwrap_or(("", holder)) {
        ("ServiceAccount", name) => format!("service account {}", code(name)),
        (kind, name) => format!("{} {}", markdown(&kind.to_lowercase()), code(name)),
    }
}

/// As ``may now get and list `pods` and `secrets`; may no longer delete `pods` ``.
fn rights_in_words<'a>(grants: impl Iterator<Item = (GrantState, &'a Granted)>) -> String {
    let action = |(state, what): (GrantState, &Granted)| match what {
        Granted::Role(role) => {
            let (kind, name) = role.split_once(' ').unwrap_or_default();
            ((state, format!("use {}", markdown(kind))), code(name))
        }
        Granted::Verbs { verbs, resource } => {
            let verbs = match verbs.iter().any(|verb| verb == "*") {
                true => "do anything with".to_owned(),
                false if state == GrantState::Lost => {
                    or(&verbs.iter().map(|verb| markdown(verb)).collect_vec())
                }
                false => and(verbs.iter().map(|verb| markdown(verb))),
            };
            let resource = match resource.split_once(" named ") {
                Some((resource, name)) => format!("{} named {}", literal(resource), literal(name)),
                None if resource == "*.*" => "every resource".to_owned(),
                None => literal(resource),
            };
            ((state, verbs), resource)
        }
    };
    let actions = grouped(grants.sorted_by_key(|(state, _)| *state).map(action));
    let mut phrases = actions.into_iter().map(|((state, verbs), resources)| {
        let when = match state {
            GrantState::Gained => "now",
            GrantState::Lost => "no longer",
            GrantState::Kept => "still",
        };
        format!("may {when} {verbs} {}", and(resources))
    });
    phrases.join("; ")
}

/// What one rule of a network policy or a webhook now does. `None` for any other change.
fn rule_phrase(change: &Difference) -> Option<String> {
    let values = change.values.as_ref().filter(|it| it.new != Expect::Varies)?;
    let Field::Setting(path) = &values.field else { return None };
    let steps = path.steps().collect_vec();
    let is_network_policy = change.object.as_ref()?.kind.is("NetworkPolicy");
    let action = |members: &[&str]| match steps[..] {
        [direction @ ("ingress" | "egress"), port] if is_network_policy => {
            let port = if port == "any port" { port.to_owned() } else { format!("port {}", code(port)) };
            let preposition = if direction == "ingress" { "from" } else { "to" };
            Some(format!(
                "allow {direction} on {port} {preposition} {}",
                and(members.iter().map(|it| peer(it)))
            ))
        }
        ["webhooks", name, "rules", resource] => {
            let operations =
                if members == ["*"] { "every operation".to_owned() } else { markdown(&and(members)) };
            Some(format!("send {operations} on {} to webhook {}", literal(resource), code(name)))
        }
        _ => None,
    };
    let [mut lost, gained] = values.old.lost_and_gained(&values.new);
    // If the rule now covers everything, its former members are still allowed.
    lost.retain(|_| !matches!(gained[..], ["anywhere" | "*"]));
    if matches!(lost[..], ["anywhere" | "*"]) && !gained.is_empty() {
        return Some(format!("will now only {}", action(&gained)?));
    }
    let sides = [("will now", gained), ("will no longer", lost)]
        .into_iter()
        .filter(|(_, members)| !members.is_empty());
    let phrases =
        sides.filter_map(|(when, members)| Some(format!("{when} {}", action(&members)?))).collect_vec();
    (!phrases.is_empty()).then(|| phrases.join(", and "))
}

fn peer(peer: &str) -> String {
    match peer {
        "anywhere" => peer.to_owned(),
        "namespaceSelector={}" => "every namespace".to_owned(),
        "podSelector={}" => "every pod of the namespace".to_owned(),
        _ => literal(peer.strip_prefix("ipBlock.cidr=").unwrap_or(peer)),
    }
}
