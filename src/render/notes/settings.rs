//! Changed settings, by component. An edit that several objects share is listed once.

use itertools::Itertools;

use super::bullet::{
    Bullet, NAMED, bold, by_component, capital, grouped, listing, named, noun_and_name, plural,
};
use super::edit::{self, Edit};
use crate::model::words::{self, and};
use crate::model::{Kind, Value};
use crate::notes::Difference;
use crate::render::escape::code;

/// A line names this many objects, and counts more.
const NAMED_OBJECTS: usize = 6;

pub(super) fn is_scaled_to_zero(change: &Difference) -> bool {
    change.has_kind(Kind::Workload)
        && change.setting.as_deref() == Some("replicas")
        && change.values.as_ref().is_some_and(|it| it.new.value() == Some(&Value::Number(0)))
}

pub(super) fn bullets(changes: &[Difference]) -> Vec<Bullet> {
    let changes = changes.iter().filter(|change| change.access.is_none() && !is_scaled_to_zero(change));
    let by_edit = grouped(changes.filter_map(|change| Some((Edit::new(change)?.0, change))));
    let component_count = |changes: &[&Difference]| changes.iter().map(|it| &it.addon).unique().count();
    let (widespread, local): (Vec<_>, Vec<_>) =
        by_edit.into_values().partition(|it| component_count(it) > NAMED);
    let widespread = widespread.concat();
    let across = (!widespread.is_empty())
        .then(|| (format!("Across {} components", component_count(&widespread)), widespread));
    let components = by_component(local.concat()).map(|(name, changes)| (bold(name), changes));
    let bullets = |(heading, changes): (String, Vec<&Difference>)| {
        let lines = lines(&changes);
        if lines.len() <= NAMED {
            return lines.iter().map(|line| Bullet::new(format!("{heading}, {line}"))).collect_vec();
        }
        let objects = words::count(changes.iter().map(|it| &it.object).unique().count(), "object");
        vec![
            Bullet::new(format!("{heading}: the settings of {objects} changed."))
                .with(lines.iter().map(|it| capital(it))),
        ]
    };
    across.into_iter().chain(components).flat_map(bullets).collect()
}

/// A line for each set of objects that had the same edits.
pub(super) fn lines(changes: &[&Difference]) -> Vec<String> {
    let edits = changes.iter().filter_map(|&change| {
        let (edit, container) = Edit::new(change)?;
        Some((edit, (change, container)))
    });
    let by_edit = grouped(edits);
    let by_places = grouped(by_edit.iter().map(|(edit, places)| (places_in_words(places), edit)));
    by_places
        .into_iter()
        .map(|((places, _), edits)| format!("{places}: {}.", edit::in_words(edits)))
        .collect()
}

/// Describes a set of objects. The names are returned too, since the text may be only "7 objects" for two
/// different sets.
fn places_in_words(places: &[(&Difference, Option<&str>)]) -> (String, Vec<String>) {
    let by_object = grouped(places.iter().map(|&(change, container)| (&change.object, (change, container))));
    let objects = by_object.values().map(|places| places[0].0).collect_vec();
    // A container is not named if the workload's name ends with it, as `server` in `argocd-server`.
    let containers = |places: &Vec<(&Difference, Option<&str>)>| {
        let names = places.iter().filter_map(|(_, container)| *container).unique().collect_vec();
        match names[..] {
            [] => String::new(),
            [only] if noun_and_name(places[0].0).1.ends_with(only) => String::new(),
            _ => format!(
                " ({} {})",
                plural("container", names.len()),
                and(names.iter().map(|name| code(name)))
            ),
        }
    };
    let each = by_object.values().map(|places| named(places[0].0) + &containers(places)).collect_vec();
    let text = match objects.len() {
        ..=2 => and(&each),
        3..=NAMED_OBJECTS => and(listing(&objects)),
        count => format!("{count} objects, such as {}", and(&each[..2])),
    };
    (text, objects.into_iter().map(named).collect())
}
