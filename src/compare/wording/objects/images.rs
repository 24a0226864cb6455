//! Rows about changed images.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::compare::wording::sentence::{NAMED, Wording};
use crate::kubernetes::{Image, ImageChange};
use crate::model::{Attribute, Expect, FieldChange, Finding, words};

/// One change, and the containers in which it happened.
struct ContainerChange<'a> {
    change: ImageChange<'a>,
    containers: Vec<&'a str>,
}

/// `findings` are about the images of workloads that belong to the components in `title`.
pub(super) fn row<'a>(case: &Case<'_>, title: &str, findings: &[&Finding]) -> Wording<'a> {
    let mut all = findings.iter().flat_map(|finding| container_changes(case, finding)).collect_vec();
    let steps = all.iter().map(|it| it.change.version_step()).unique().collect_vec();
    if let [Some((old, new))] = steps[..] {
        let names = all.iter().map(|it| Image::parse(it.change.references().0).name());
        let images = names.unique().exactly_one().map_or("the images".into(), |name| format!("image {name}"));
        return Wording::new(format!("{images} of {title} went from {old} to {new}{}", place(&all)))
            .values_in_summary(old, new);
    }
    // A new repository matters more than a new tag.
    all.sort_by_key(|it| (it.change.version_step().is_some(), it.change.references()));
    let same_changes = all.chunk_by(|a, b| a.change.references() == b.change.references());
    let mut clauses = same_changes.map(|same| verb_phrase(same[0].change) + &place(same)).collect_vec();
    if clauses.len() > NAMED {
        let more = clauses.split_off(NAMED - 1).len();
        clauses.push(format!("has {more} more changes of images"));
    }
    Wording::new(format!("{title} {}", clauses.join("; ")))
}

fn verb_phrase(change: ImageChange<'_>) -> String {
    match change {
        ImageChange::Retagged(old, new) => {
            let (from, to) = old.distinct_versions(new);
            format!("now runs {} {to} in place of {from}", new.name())
        }
        ImageChange::Moved(old, new) if old.version == new.version => {
            format!("now pulls {} in place of {}", new.repository, old.repository)
        }
        ImageChange::Moved(old, new) => format!("now pulls {} in place of {}", new.reference, old.reference),
        ImageChange::Added(image) => format!("now also runs {image}"),
        ImageChange::Removed(image) => format!("no longer runs {image}"),
    }
}

/// As ` in container app`, or nothing if no side names the containers.
fn place(changes: &[ContainerChange<'_>]) -> String {
    let containers = changes.iter().flat_map(|it| &it.containers).unique().collect_vec();
    match containers[..] {
        [] => String::new(),
        [only] => format!(" in container {only}"),
        _ => format!(" in containers {}", words::some(containers, NAMED)),
    }
}

fn container_changes<'a>(case: &'a Case<'_>, finding: &'a Finding) -> Vec<ContainerChange<'a>> {
    let Some(field) = finding.field_change() else { return Vec::new() };
    let listed = |expect: &'a Expect| {
        let images = expect.members().flat_map(|text| Image::parse(text).per_container());
        images.filter(|image| !image.containers.is_empty()).collect_vec()
    };
    // A list of images does not name a pod's only container, but the run knows it.
    let object = finding.object.as_ref().and_then(|id| case.object(id));
    let in_run = object.into_iter().flat_map(|object| &object.containers);
    let in_run = in_run.map(|it| Image { containers: &it.container, ..Image::parse(&it.image) });
    let (before, after) = (listed(&field.old), listed(&field.new).into_iter().chain(in_run).collect_vec());

    let running = |side: &[Image<'a>], image: &str| {
        let same = side.iter().filter(|it| it.reference == image || it.repository == image);
        same.map(|it| it.containers).filter(|name| !name.is_empty()).collect_vec()
    };
    let with_containers = |change: ImageChange<'a>| {
        let containers = match change {
            ImageChange::Added(image) => running(&after, image),
            ImageChange::Removed(image) => running(&before, image),
            ImageChange::Retagged(old, new) | ImageChange::Moved(old, new) => {
                let mut containers = running(&after, new.reference);
                // Another container may have run the new image all along.
                if old.containers == new.containers && !old.containers.is_empty() {
                    containers.retain(|name| running(&before, old.reference).contains(name));
                }
                containers
            }
        };
        ContainerChange { change, containers }
    };
    field.old.image_changes(&field.new).into_iter().map(with_containers).collect()
}

/// Only the images that differ, and of a new tag only the tags: `v1 → v2`, or `web v1 → v2, db 14 → 15` for a
/// workload with several images.
pub(in crate::compare::wording) fn short_change(field: &FieldChange) -> Option<String> {
    if !field.is_about(Attribute::Images) || field.old.value().is_none() || field.new.value().is_none() {
        return None;
    }
    let has_one_image = field.new.members().count() == 1;
    let in_words = |change: ImageChange<'_>| match change {
        ImageChange::Retagged(old, new) => {
            let (from, to) = old.distinct_versions(new);
            if has_one_image { format!("{from} → {to}") } else { format!("{} {from} → {to}", new.name()) }
        }
        ImageChange::Moved(old, new) => {
            format!("{}:{} → {}:{}", old.repository, old.short_version(), new.repository, new.short_version())
        }
        ImageChange::Added(image) => format!("{image} added"),
        ImageChange::Removed(image) => format!("{image} removed"),
    };
    Some(field.old.image_changes(&field.new).into_iter().map(in_words).join(", "))
}
