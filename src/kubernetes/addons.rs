//! The names that people use for what a group or a service belongs to.

use std::sync::LazyLock;

use itertools::Itertools;

/// Each mark with its add-on's name.
static KNOWN: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let entries = include_str!("addons.txt").lines().filter(|line| !line.starts_with('#'));
    entries
        .filter_map(|line| line.split_once(": "))
        .flat_map(|(name, marks)| marks.split(' ').map(move |mark| (mark, name)))
        .collect()
});
/// Namespaces that many add-ons share.
const SHARED: [&str; 2] = ["kube-system", "default"];
/// A shorter name is inside too many others to show kinship.
const TELLING: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Addon(String);

impl Addon {
    pub fn of_group(group: &str) -> Self {
        let known = KNOWN.iter().find(|(mark, _)| {
            group
                .strip_suffix(mark)
                .is_some_and(|rest| mark.contains('.') && (rest.is_empty() || rest.ends_with('.')))
        });
        // `billing.acme.com` is billing, and `acme.io` is acme.
        Self(known.map_or_else(|| group.split('.').next().unwrap_or(group), |(_, name)| name).to_owned())
    }

    pub fn of_service(service: &str) -> Self {
        let (namespace, name) = service.split_once('/').unwrap_or(("", service));
        let known = |text: &str| {
            let begins = |mark: &str| {
                text.strip_prefix(mark)
                    .is_some_and(|rest| rest.is_empty() || (rest.starts_with('-') && mark != "kubernetes"))
            };
            KNOWN.iter().find(|(mark, _)| begins(mark)).map(|(_, name)| (*name).to_owned())
        };
        Self(known(namespace).or_else(|| known(name)).unwrap_or_else(|| match SHARED.contains(&namespace) {
            true => name.split('-').take_while(|word| *word != "*").take(2).join("-"),
            false => namespace.trim_end_matches("-system").to_owned(),
        }))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether the names are the same or one is within the other, as `billing` and `billing-operator`.
    pub fn is_akin(&self, other: &Self) -> bool {
        let within = |part: &str, whole: &str| part.len() >= TELLING && whole.contains(part);
        self == other || within(&self.0, &other.0) || within(&other.0, &self.0)
    }
}

/// A name for several add-ons together.
pub(crate) fn title(addons: impl IntoIterator<Item = Addon>) -> String {
    const NAMED: usize = 3;
    let (mut named, mut more) = (Vec::<Addon>::new(), 0);
    for addon in addons.into_iter().unique() {
        match named.iter().any(|other| other.is_akin(&addon)) {
            true => {}
            false if named.len() < NAMED => named.push(addon),
            false => more += 1,
        }
    }
    let names = named.iter().map(Addon::name).join(", ");
    if more == 0 { names } else { format!("{names} and {more} more") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_addons_have_their_proper_names() {
        assert_eq!(Addon::of_group("acme.cert-manager.io").name(), "cert-manager");
        assert_eq!(Addon::of_service("kube-system/hubble-peer").name(), "Cilium");
        assert_eq!(Addon::of_service("kubernetes-dashboard/web").name(), "kubernetes-dashboard");
    }

    #[test]
    fn an_in_house_operator_has_one_name() {
        let parts =
            [Addon::of_group("billing.acme.com"), Addon::of_service("billing-operator-system/webhook")];
        assert_eq!(title(parts), "billing");
    }
}
