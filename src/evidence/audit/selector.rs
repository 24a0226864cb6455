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

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RequestSelector {
    /// Empty selectors select every object.
    Logged { labels: String, fields: String },
    /// GKE logs no URI.
    NotLogged,
}

impl RequestSelector {
    pub fn from_uri(uri: Option<&str>) -> Self {
        let Some(uri) = uri else { return Self::NotLogged };
        let decoded = |key| {
            let text = parameter(uri, key).unwrap_or_default().to_owned();
            ESCAPES.iter().fold(text, |text, (escape, plain)| text.replace(escape, plain)).replace("==", "=")
        };
        Self::Logged { labels: decoded("labelSelector="), fields: decoded("fieldSelector=") }
    }

    /// Whether the object matches, or `None` if the log does not show that. `object_labels` gives `None` if
    /// they are not known.
    pub fn selects(
        &self,
        name: &str,
        object_labels: impl FnOnce() -> Option<SelectedLabels>,
    ) -> Option<bool> {
        let Self::Logged { labels, fields } = self else { return None };
        let by_labels =
            if labels.is_empty() { Some(true) } else { object_labels().map(|own| has_labels(labels, &own)) };
        let by_field = |term: &str| match term.split_once('=')? {
            ("metadata.name", wanted) => Some(name == wanted),
            ("metadata.name!", unwanted) => Some(name != unwanted),
            _ => None,
        };
        let answers: Vec<_> = fields.split_terminator(',').map(by_field).chain([by_labels]).collect();
        if answers.contains(&Some(false)) {
            Some(false)
        } else {
            answers.iter().all(Option::is_some).then_some(true)
        }
    }
}

fn has_labels(selector: &str, labels: &SelectedLabels) -> bool {
    let mut is_in_set = false;
    let mut terms = selector.split(|c| {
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

pub(super) type SelectedLabels = BTreeMap<String, Option<String>>;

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
            ("fieldSelector=metadata.name%21%3Dweb,type%3DOpaque", false),
        ] {
            let selector = RequestSelector::from_uri(Some(&format!("/pods?{query}")));
            assert_eq!(selector.selects("web", || Some(labels.clone())), Some(expected), "{query}");
        }
    }
}
