//! The names that reports use for a baseline's components and stages.

use itertools::Itertools;

use super::document::Document;
use super::stage::Stage;
use crate::kubernetes::Component;
use crate::model::{Components, Kind};

impl Document {
    /// Adds to `components` the names that the baseline's stages, objects and `components` key use.
    pub(crate) fn name_components(&self, components: &mut Components) {
        let services =
            self.stages.iter().map(|stage| stage.lists.with_kind(Kind::Service).map(|entry| entry.subject));
        components.split_namespaces(services);
        let named = self.all_objects().filter(|(id, _)| id.kind.listed_as().addon(&id.subject()).is_some());
        components.name_objects(named.map(|(id, listed)| (id, Component::exactly(&listed.component))));
        for (name, patterns) in &self.components {
            components.name_own(name, patterns);
        }
    }

    /// Each stage's name in reports. With `components: {Networking: '*.cilium.io'}`, the stage `Cilium (CRDs)` is
    /// shown as `Networking (CRDs)`.
    pub(crate) fn stage_titles(&self) -> Vec<String> {
        let names = self.stages.iter().map(|stage| stage.name.clone());
        if self.components.is_empty() {
            return names.collect();
        }
        let mut components = Components::default();
        self.name_components(&mut components);
        let titles = self.stages.iter().map(|stage| title(stage, &components)).collect_vec();
        let uses = titles.iter().cloned().counts();
        let distinct = |(title, name): (String, String)| match uses[&title] > 1 && title != name {
            true => format!("{title} ({name})"),
            false => title,
        };
        titles.into_iter().zip(names).map(distinct).collect()
    }
}

fn title(stage: &Stage, components: &Components) -> String {
    let (parts, detail) = stage.name.split_at(stage.name.find(" (").unwrap_or(stage.name.len()));
    let timed = stage.lists.entries().filter(|entry| entry.kind.is_timed()).collect_vec();
    let renamed = |part: &str| {
        let own = timed.iter().filter(|entry| {
            components.derived(entry.kind, entry.subject).is_some_and(|own| own.name() == part)
        });
        let names = own
            .filter_map(|entry| components.component_of(entry.kind, entry.subject))
            .map(|own| own.to_string())
            .collect_vec();
        if names.is_empty() { vec![part.to_owned()] } else { names }
    };
    parts.split(" + ").flat_map(renamed).unique().join(" + ") + detail
}
