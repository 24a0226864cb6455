//! How a CRD's schema changed, and whether the apiserver can now refuse or drop something that was valid.
//!
//! [`fields`] walks the two schemas, [`limits`] compares what one field allows, and [`logic`] compares its CEL
//! rules, `allOf`, `anyOf`, `oneOf` and `not`. A change counts as breaking unless it can be shown to be harmless.

mod fields;
mod limits;
mod logic;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use strum::IntoStaticStr;

/// One change to one field.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[schemars(rename = "FieldChange")]
pub(crate) struct SchemaChange {
    /// As `spec.issuerRef.name`, with `[]` for a list's items and `*` for a map's values.
    pub path: String,
    #[serde(flatten)]
    pub effect: FieldEffect,
    /// Whether the apiserver can now refuse or drop something that was valid. Always false within `status`.
    #[serde(rename = "breaking")]
    pub is_breaking: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub(crate) enum FieldEffect {
    Added,
    Removed,
    Required,
    Optional,
    Retyped {
        from: String,
        to: String,
    },
    /// These values of an enum are gone.
    LostValues {
        values: Vec<String>,
    },
    /// These values of an enum are new.
    GainedValues {
        values: Vec<String>,
    },
    /// The keyword allows less than it did. `to` is its new value, or a CEL rule's message, where it has one.
    Narrowed {
        #[schemars(with = "String")]
        keyword: Keyword,
        to: Option<String>,
    },
    Widened {
        #[schemars(with = "String")]
        keyword: Keyword,
    },
    Default {
        to: Option<String>,
    },
    /// Server-side apply now replaces the map as a whole, or no longer does.
    Merging {
        is_atomic: bool,
    },
}

/// The keywords of a structural schema that limit a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr, Serialize)]
#[strum(serialize_all = "camelCase")]
#[serde(into = "&str")]
pub(crate) enum Keyword {
    Type,
    Enum,
    Nullable,
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
    MultipleOf,
    MinLength,
    MaxLength,
    MinItems,
    MaxItems,
    MinProperties,
    MaxProperties,
    Pattern,
    Format,
    AllOf,
    AnyOf,
    OneOf,
    Not,
    AdditionalProperties,
    #[strum(serialize = "x-kubernetes-preserve-unknown-fields")]
    PreserveUnknownFields,
    #[strum(serialize = "x-kubernetes-embedded-resource")]
    EmbeddedResource,
    #[strum(serialize = "x-kubernetes-list-type")]
    ListType,
    #[strum(serialize = "x-kubernetes-list-map-keys")]
    ListMapKeys,
    #[strum(serialize = "x-kubernetes-validations")]
    Validations,
}

impl Keyword {
    /// The keyword's value in the schema, or null.
    fn get(self, schema: &Value) -> &Value {
        &schema[<&str>::from(self)]
    }

    fn narrowed(self, to: Option<String>) -> FieldEffect {
        FieldEffect::Narrowed { keyword: self, to }
    }

    fn widened(self) -> FieldEffect {
        FieldEffect::Widened { keyword: self }
    }
}

impl FieldEffect {
    pub fn allows_less(&self) -> bool {
        matches!(
            self,
            Self::Removed
                | Self::Required
                | Self::Retyped { .. }
                | Self::LostValues { .. }
                | Self::Narrowed { .. }
        )
    }
}

/// `old` and `new` are OpenAPI schemas as JSON.
pub(super) fn changes(old: &str, new: &str) -> Vec<SchemaChange> {
    let (Ok(old), Ok(new)) = (serde_json::from_str(old), serde_json::from_str(new)) else {
        return Vec::new();
    };
    let change = |(path, effect): (String, FieldEffect)| {
        // Controllers write the status, and they are upgraded with the CRD.
        let is_breaking = effect.allows_less() && path.split(['.', '[']).next() != Some("status");
        SchemaChange { path, effect, is_breaking }
    };
    fields::changes(&old, &new).into_iter().map(change).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
