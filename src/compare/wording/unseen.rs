//! The row about what the baseline asks and no source could show.

use itertools::Itertools;

use super::sentence::{NAMED, Wording};
use crate::model::{Attribute, Evidence, Unseen};
use crate::words;

pub(super) fn unseen<'a>(Unseen { sources, damaged, kinds, attributes }: &Unseen) -> Wording<'a> {
    if let Some(damage) = damaged.first() {
        return Wording::new(format!("the baseline needs {}, which could not be read", damage.file));
    }
    let attribute = |name: &Attribute| match name {
        Attribute::Ready => "readiness",
        Attribute::Images => "images",
        Attribute::Chart | Attribute::App => "chart versions",
        Attribute::Versions | Attribute::Stored | Attribute::Scope | Attribute::Schema => {
            "CRDs' versions and schemas"
        }
        Attribute::FailurePolicy => "failure policies",
        Attribute::Phases => "webhooks",
        Attribute::Kubelet => "kubelet versions",
        Attribute::Type | Attribute::Count | Attribute::Value => "some values",
    };
    let things = kinds
        .iter()
        .map(|kind| format!("{}s", kind.noun()))
        .chain(attributes.iter().map(|name| attribute(name).to_owned()));
    let things = words::some(things.unique(), 3 * NAMED);
    if sources.is_empty() {
        return Wording::new(format!(
            "what was collected does not show all that the baseline asks of {things}"
        ))
        .advice(Some("collect the same dumps, with the same audit policy, as for the baseline's runs"));
    }
    let source = |source: &Evidence| match source {
        Evidence::Log => "apiserver log",
        Evidence::Audit => "audit log",
        Evidence::Objects => "object dump",
    };
    Wording::new(format!(
        "with no {}, these were not checked: {things}",
        sources.iter().map(source).join(" or ")
    ))
    .advice(Some("pass the folder that has them all, or say with --evidence which to ask for"))
}
