//! Where in an object a setting is.

use std::fmt;
use std::sync::Arc;

/// As `containers[server].resources.limits.memory`. Brackets hold a list item's key, or a map key that is
/// more than one word, as in `labels[app.kubernetes.io/name]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FieldPath(Arc<str>);

impl FieldPath {
    /// The path of a field within this one.
    pub fn field(&self, name: &str) -> Self {
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        match &*self.0 {
            _ if !is_word => self.item(name),
            "" => Self(name.into()),
            path => Self(format!("{path}.{name}").into()),
        }
    }

    /// The path of the list item with this key.
    pub fn item(&self, key: &str) -> Self {
        Self(format!("{}[{}]", self.0, key.replace('[', "(").replace(']', ")")).into())
    }

    /// The names and keys from the outermost inwards: `containers`, `server`, `resources` and so on.
    pub fn steps(&self) -> impl Iterator<Item = &str> + Clone {
        let mut rest = &*self.0;
        std::iter::from_fn(move || {
            let (step, after) = match rest.strip_prefix('[') {
                Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
                None if rest.is_empty() => return None,
                None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            };
            rest = after.strip_prefix('.').unwrap_or(after);
            Some(step)
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for FieldPath {
    fn from(written: &str) -> Self {
        Self(written.into())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
