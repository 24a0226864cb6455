//! The sections of the notes. Each change is in one of them.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::bullet::{Bullet, bold, by_component, capital, grouped, listing};
use super::{consequences, schemas, security, settings, updates};
use crate::model::Kind;
use crate::model::words::{self, and};
use crate::notes::{ComponentChange, Difference, Effect, ReleaseNotes, Upgrade, VersionStep};
use crate::render::escape::markdown;

const CUT_SHORT: &str = "These notes are incomplete, since the new side stopped early.";

#[derive(Debug, Clone, Copy)]
pub(crate) struct NotesStyle {
    /// The heading is printed even if nothing changed.
    pub is_headed: bool,
    /// Identifiers are listed, not folded away.
    pub is_unfolded: bool,
    pub has_versions: bool,
}

pub(crate) fn notes(notes: &ReleaseNotes, style: NotesStyle) -> String {
    let heading = format!("## {}\n", markdown(&notes.title));
    let time = notes.bring_up.map(|time| {
        format!(
            "A new cluster comes up in about {}, where it took {}.",
            words::time(time.to),
            words::time(time.from)
        )
    });
    let versions = style.has_versions.then(|| versions(&notes.components)).flatten();
    if !notes.has_changes() {
        let lead = match notes.notes[..] {
            [] => "Nothing changed.",
            _ if notes.is_cut_short => CUT_SHORT,
            _ => "The API surface did not change.",
        };
        let unseen = notes.notes.iter().map(|note| format!("{}.", markdown(&capital(note))));
        let line = [lead.to_owned()].into_iter().chain(time).chain(unseen).join(" ") + "\n";
        return style.is_headed.then_some(heading).into_iter().chain([line]).chain(versions).join("\n");
    }

    let is_downgrade = notes.upgrade.as_ref().is_some_and(|upgrade| upgrade.is_downgrade);
    let has_downgrades = notes.components.iter().any(|component| component.change == VersionStep::Downgraded);
    let schemas = schemas::SchemaLines::new(&notes.changed);
    let sections = [
        ("Breaking changes", [breaking(notes), schemas.breaking].concat()),
        (
            if is_downgrade { "Kubernetes downgrade" } else { "Kubernetes upgrade" },
            notes.upgrade.iter().flat_map(upgrade).collect(),
        ),
        (if has_downgrades { "Upgrades and downgrades" } else { "Upgrades" }, upgrades(notes)),
        ("Security", security::bullets(&notes.security)),
        ("Added", [added(notes), schemas.added].concat()),
        ("Changed", [changed(notes), schemas.changed].concat()),
        ("Removed", parts(notes, &notes.removed, "Removed", "from")),
        ("Settings", settings::bullets(&notes.changed)),
        ("Bring-up time", time.map(Bullet::new).into_iter().collect()),
    ];
    let sections = sections.into_iter().filter(|(_, bullets)| !bullets.is_empty()).map(|(title, bullets)| {
        format!("### {title}\n\n{}", bullets.iter().map(|bullet| bullet.render(style.is_unfolded)).join(""))
    });
    let warning = notes.is_cut_short.then(|| format!("{CUT_SHORT}\n"));
    [heading].into_iter().chain(warning).chain(sections).chain(versions).join("\n")
}

/// One bullet for all the components that were added or removed, with their objects as details.
fn whole_components(
    notes: &ReleaseNotes,
    step: VersionStep,
    things: &[Difference],
    text: impl FnOnce(&str) -> String,
) -> Option<Bullet> {
    let components = notes.components.iter().filter(|component| component.change == step).collect_vec();
    let name = |component: &&ComponentChange| match &component.to {
        Some(version) => format!("{} {}", bold(&component.name), markdown(version)),
        None => bold(&component.name),
    };
    let things = grouped(things.iter().map(|thing| (&thing.addon, thing)));
    let details = components.iter().flat_map(|component| {
        let own = things.get(&component.name).map_or(&[][..], Vec::as_slice);
        match components.len() {
            1 => listing(own).map(|line| capital(&line)).collect(),
            _ => vec![format!("{}: {}", markdown(&component.name), listing(own).join("; "))],
        }
    });
    (!components.is_empty()).then(|| Bullet::new(text(&and(components.iter().map(name)))).with(details))
}

fn breaking(notes: &ReleaseNotes) -> Vec<Bullet> {
    let gone =
        whole_components(notes, VersionStep::Removed, &notes.removed, |names| format!("Removed {names}."));
    let rest = notes
        .breaking
        .iter()
        .filter(|it| it.fields.is_empty() && notes.component_step(it) != Some(VersionStep::Removed));
    let rest = rest.collect_vec();
    gone.into_iter().chain(consequences::bullets(&rest)).collect()
}

fn upgrade(upgrade: &Upgrade) -> Vec<Bullet> {
    let mut bullets = vec![Bullet::new(format!(
        "Kubernetes goes from {} to {}.",
        markdown(&upgrade.from),
        markdown(&upgrade.to)
    ))];
    bullets.extend(updates::kubelets(upgrade.changes.iter()));
    let leads = [
        (Effect::Added, "Now on by default"),
        (Effect::Removed, "No longer there by default"),
        (Effect::Reordered, "In another order"),
    ];
    for (effect, lead) in leads {
        // An API that is gone is among the breaking changes.
        let is_listed =
            |change: &&Difference| change.effect == effect && !(change.is_api() && effect == Effect::Removed);
        let changes = upgrade.changes.iter().filter(is_listed).collect_vec();
        bullets.extend(
            (!changes.is_empty()).then(|| Bullet::naming(&changes, |names| format!("{lead}: {names}."))),
        );
    }
    bullets
}

fn added(notes: &ReleaseNotes) -> Vec<Bullet> {
    whole_components(notes, VersionStep::Added, &notes.added, |names| format!("Added {names}."))
        .into_iter()
        .chain(parts(notes, &notes.added, "Added", "to"))
        .collect()
}

/// What was added to or removed from each component that both sides have.
fn parts(notes: &ReleaseNotes, things: &[Difference], verb: &str, preposition: &str) -> Vec<Bullet> {
    let is_reported_elsewhere = |thing: &Difference| {
        thing.is_breaking()
            || thing.access.is_some()
            || thing.has_kind(Kind::Flag)
            || matches!(notes.component_step(thing), Some(VersionStep::Added | VersionStep::Removed))
    };
    let components = by_component(things.iter().filter(|thing| !is_reported_elsewhere(thing)));
    components
        .map(|(name, things)| {
            Bullet::naming(&things, |names| format!("{verb} {names} {preposition} {}.", bold(name)))
        })
        .collect()
}

fn upgrades(notes: &ReleaseNotes) -> Vec<Bullet> {
    let components: HashMap<_, _> = notes.components.iter().map(|it| (it.name.as_str(), it)).collect();
    by_component(&notes.changed)
        .flat_map(|(name, changes)| updates::versions(name, components.get(name).copied(), &changes))
        .chain(updates::kubelets(notes.changed.iter()))
        .collect()
}

fn changed(notes: &ReleaseNotes) -> Vec<Bullet> {
    let added: HashSet<_> = notes.added.iter().map(|change| change.subject.as_str()).collect();
    let flags = notes.added.iter().chain(&notes.removed).filter(|change| change.has_kind(Kind::Flag));
    let line = |change| match settings::is_scaled_to_zero(change) {
        true => Some(updates::idle(change)),
        false => updates::other(change, &added),
    };
    let changes = notes.changed.iter().filter(|change| !change.is_breaking() && change.access.is_none());
    changes.chain(flags).filter_map(line).unique().map(Bullet::new).collect()
}

fn versions(components: &[ComponentChange]) -> Option<String> {
    let row = |component: &ComponentChange| {
        let cell = |version: &Option<String>, absent_if| match version {
            _ if component.change == absent_if => "none".to_owned(),
            version => version.as_deref().map_or("unknown".to_owned(), markdown),
        };
        format!(
            "| {} | {} | {} |\n",
            markdown(&component.name),
            cell(&component.from, VersionStep::Added),
            cell(&component.to, VersionStep::Removed)
        )
    };
    let is_known = |component: &&ComponentChange| component.from.is_some() || component.to.is_some();
    let rows = components
        .iter()
        .filter(is_known)
        .sorted_by_key(|component| component.name.to_lowercase())
        .map(row)
        .join("");
    (!rows.is_empty())
        .then(|| format!("### Versions\n\n| Component | Old | New |\n| --- | --- | --- |\n{rows}"))
}
