//! How Helm names its charts and revisions, and what `helm list` prints.

use serde_json::Value as Json;

use crate::input::Flaw;

/// Begins the name of the Secret or ConfigMap that holds a revision.
pub(crate) const REVISION: &str = "sh.helm.release.v1.";

pub(crate) const SECRET_TYPE: &str = "helm.sh/release.v1";

/// The release and the number in a revision's name.
pub(crate) fn revision(name: &str) -> Option<(&str, u32)> {
    let (release, number) = name.strip_prefix(REVISION)?.rsplit_once(".v")?;
    Some((release, number.parse().ok()?))
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Chart {
    pub name: String,
    pub version: String,
}

impl Chart {
    /// Splits `cert-manager-v1.18.2-rc.1`, both halves of which may hold a dash. A label has `_` for `+`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_version = |rest: &str| {
            let rest = rest.strip_prefix('v').unwrap_or(rest);
            let after_major = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            after_major.len() < rest.len() && (after_major.is_empty() || after_major.starts_with('.'))
        };
        let (dash, _) = text.match_indices('-').find(|(dash, _)| is_version(&text[dash + 1..]))?;
        Some(Self { name: text[..dash].to_owned(), version: text[dash + 1..].replace('_', "+") })
    }
}

/// A row of `helm list`.
#[derive(Debug)]
pub(crate) struct Listed {
    pub name: String,
    pub namespace: String,
    pub revision: String,
    pub status: String,
    pub chart: String,
    pub app_version: String,
}

impl Listed {
    /// `None` for anything else. `helm history` prints rows that have no namespace.
    pub fn from_json(json: &str) -> Result<Option<Self>, Flaw> {
        let row: Json = Flaw::parse_json(json)?;
        if ["app_version", "revision", "namespace"].iter().any(|key| row.get(key).is_none()) {
            return Ok(None);
        }
        // A filter may have taken the quotes off a number.
        let text = |key: &str| match &row[key] {
            Json::String(text) => Ok(text.clone()),
            Json::Number(number) => Ok(number.to_string()),
            _ => Err(Flaw::Invalid),
        };
        Ok(Some(Self {
            name: text("name")?,
            namespace: text("namespace")?,
            revision: text("revision")?,
            status: text("status")?,
            chart: text("chart")?,
            app_version: text("app_version")?,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_begins_at_the_first_number_with_a_dot() {
        for (text, name, version) in [
            ("cert-manager-v1.18.2", "cert-manager", "v1.18.2"),
            ("k8s-3scale-2-1.0.0-rc.1", "k8s-3scale-2", "1.0.0-rc.1"),
            ("nova-2025.1.3_a1b2", "nova", "2025.1.3+a1b2"),
        ] {
            assert_eq!(Chart::parse(text), Some(Chart { name: name.into(), version: version.into() }));
        }
        assert_eq!(Chart::parse("no-version"), None);
    }
}
