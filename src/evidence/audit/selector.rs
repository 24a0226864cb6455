//! The selectors of a `deletecollection` request.

use std::collections::BTreeMap;

use super::request::parameter;

/// The characters of a selector that a client escapes in a URI.
const ESCAPES: [(&str, &str); 8] = [
    ("%3D", "="),
    ("%2C", ","),
    ("%2F", "/"),
    ("%21", "!"),
    ("%28", "("),
    ("%29", ")"),
    ("%20", " "),
    ("+", " "),
];

/// The default selects every object.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RequestSelector {
    labels: String,
    fields: String,
}

impl RequestSelector {
    pub fn from_uri(uri: &str) -> Self {
        let decoded = |key| {
            let text = parameter(uri, key).unwrap_or_default().to_owned();
            ESCAPES.iter().fold(text, |text, (escape, plain)| text.replace(escape, plain)).replace("==", "=")
        };
        Self { labels: decoded("labelSelector="), fields: decoded("fieldSelector=") }
    }

    /// Whether the object is known to match. `labels` gives `None` if no body of it was logged.
    pub fn selects(&self, name: &str, labels: impl FnOnce() -> Option<SelectedLabels>) -> bool {
        let has_fields = self.fields.is_empty() || self.fields.strip_prefix("metadata.name=") == Some(name);
        has_fields && (self.labels.is_empty() || labels().is_some_and(|labels| self.matches(&labels)))
    }

    fn matches(&self, labels: &SelectedLabels) -> bool {
        let mut is_in_set = false;
        let mut terms = self.labels.split(|c| {
            is_in_set = c == '(' || (is_in_set && c != ')');
            c == ',' && !is_in_set
        });
        let has = |key: &str, values: &str| {
            let value = labels.get(key.trim()).and_then(Option::as_deref);
            values.split(',').any(|wanted| Some(wanted.trim_matches([' ', '(', ')'])) == value)
        };
        terms.all(|term| {
            if let Some((key, values)) = term.split_once("!=").or(term.split_once(" notin ")) {
                !has(key, values)
            } else if let Some((key, values)) = term.split_once('=').or(term.split_once(" in ")) {
                has(key, values)
            } else {
                labels.contains_key(term.trim_matches([' ', '!'])) != term.contains('!')
            }
        })
    }
}

type SelectedLabels = BTreeMap<String, Option<String>>;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_is_evaluated() {
        let labels = SelectedLabels::from([("a.io/app".to_owned(), Some("web".to_owned()))]);
        for (query, expected) in [
            ("labelSelector=a.io%2Fapp%3Dweb", true),
            ("labelSelector=a.io%2Fapp%21%3Dweb", false),
            ("labelSelector=a.io%2Fapp+in+%28db%2Cweb%29%2C%21tier", true),
            ("labelSelector=a.io%2Fapp+notin+%28db%2Cweb%29", false),
            ("labelSelector=a.io%2Fapp%2Ctier", false),
            ("fieldSelector=metadata.name%3Dweb", true),
            ("fieldSelector=status.phase%3DFailed", false),
        ] {
            let selector = RequestSelector::from_uri(&format!("/pods?{query}"));
            assert_eq!(selector.selects("web", || Some(labels.clone())), expected, "{query}");
        }
    }
}
