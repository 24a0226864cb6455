//! A provisioned volume follows from its claim and its class, so its settings are only where it departs from
//! them.

use super::fields::FieldReader;
use super::values::Privacy;
use super::{Cluster, Settings, StoredJson};
use crate::model::{FieldPath, ObjectId};

/// A field of the volume's spec, and where its claim says the same.
const FROM_CLAIM: [(&str, &str); 8] = [
    ("capacity.storage", "/status/capacity/storage"),
    ("accessModes", "/status/accessModes"),
    ("storageClassName", "/spec/storageClassName"),
    ("volumeMode", "/spec/volumeMode"),
    ("claimRef.apiVersion", "/apiVersion"),
    ("claimRef.kind", "/kind"),
    ("claimRef.namespace", "/metadata/namespace"),
    ("claimRef.name", "/metadata/name"),
];
/// The same for its class.
const FROM_CLASS: [(&str, &str); 2] =
    [("persistentVolumeReclaimPolicy", "/reclaimPolicy"), ("csi.driver", "/provisioner")];

pub(super) fn is_provisioned(object: &StoredJson) -> bool {
    object.kind == "PersistentVolume" && object.annotation("pv.kubernetes.io/provisioned-by").is_some()
}

/// The volume of the claim `shop/data` is called `claimed-by-shop.data`.
pub(super) fn read_provisioned(volume: &StoredJson, cluster: &Cluster) -> Option<Settings> {
    let claim = cluster.claim_bound_to(&volume.id.name)?;
    let class = cluster.storage_class(claim.text("/spec/storageClassName"));
    let from_claim = FROM_CLAIM.map(|(field, pointer)| (field, claim.json.pointer(pointer)));
    let from_class =
        FROM_CLASS.map(|(field, pointer)| (field, class.and_then(|class| class.json.pointer(pointer))));

    let mut reader = FieldReader::new(volume, cluster);
    for (field, expected) in from_claim.into_iter().chain(from_class) {
        let actual = field.split('.').fold(&volume.json["spec"], |json, step| &json[step]);
        if !actual.is_null() && expected.is_some_and(|expected| expected != actual) {
            let text = super::scalar(actual).unwrap_or_else(|| actual.to_string());
            let value = reader.text_value(&text, Privacy::Public);
            reader.fields.insert(FieldPath::from(field), value);
        }
    }
    let name = cluster.clean_name(&format!("claimed-by-{}.{}", claim.id.namespace(), claim.id.name));
    let id = ObjectId::new(volume.id.kind.clone(), "", &name);
    let settings =
        Settings { id, source: volume.id.clone(), fields: reader.fields, is_kubernetes_own: false };
    Some(settings).filter(|settings| !settings.fields.is_empty())
}
