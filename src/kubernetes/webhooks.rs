//! What a webhook's failure policy means.

/// Whether more requests now pass unchecked while it is down. Where a mutating and a validating webhook share
/// a name, either side may list both policies.
pub(crate) fn fails_more_openly(old: &str, new: &str) -> bool {
    new.contains("Ignore") && !(old == "Ignore" && new.contains("Fail"))
}
