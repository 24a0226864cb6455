//! Words for container images that changed.

use itertools::Itertools;

use super::sentence::Wording;
use crate::kubernetes::ImageChange;
use crate::model::{Attribute, FieldChange, Finding, words};

/// The row for the workloads of the components in `title`. Another repository matters more than another tag.
pub(super) fn row<'a>(title: &str, findings: &[&'a Finding]) -> Wording<'a> {
    let fields = findings.iter().filter_map(|finding| finding.field_change());
    let changes = fields.flat_map(|field| field.old.image_changes(&field.new)).collect_vec();
    let (mut names, mut versions) = (Vec::new(), Vec::new());
    for change in &changes {
        match change {
            ImageChange::Moved(old, new) => {
                return Wording::new(format!(
                    "{title} now pulls {} in place of {}",
                    new.repository, old.repository
                ));
            }
            ImageChange::Added(image) => return Wording::new(format!("{title} now also runs {image}")),
            ImageChange::Removed(image) => return Wording::new(format!("{title} no longer runs {image}")),
            ImageChange::Retagged(old, new) => {
                names.push(old.name());
                versions.push(old.telling_versions(*new));
            }
        }
    }
    let Ok((old, new)) = versions.into_iter().all_equal_value() else {
        return Wording::new(format!(
            "{title} runs other versions of {}",
            words::count(changes.len(), "image")
        ));
    };
    let images = match names.into_iter().all_equal_value() {
        Ok(name) => format!("image {name}"),
        Err(_) => "the images".to_owned(),
    };
    Wording::new(format!("{images} of {title} went from {old} to {new}")).values_in_summary(old, new)
}

/// Only the images that differ, and of a new tag only the tags: `v1 → v2`, or `web v1 → v2, db 14 → 15` for a
/// workload with several images.
pub(super) fn short_change(field: &FieldChange) -> Option<String> {
    if !field.is_about(Attribute::Images) || field.old.value().is_none() || field.new.value().is_none() {
        return None;
    }
    let has_one_image = field.new.members().count() == 1;
    let in_words = |change: ImageChange<'_>| match change {
        ImageChange::Retagged(old, new) => {
            let (from, to) = old.telling_versions(new);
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
