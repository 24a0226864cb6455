//! Which objects have settings: those that somebody installed, and not those that are made as the cluster
//! runs.

use super::{Cluster, Pattern, StoredJson, is_among, pattern, text};
use crate::evidence::objects::read::body::Metadata;
use crate::model::ObjectKind;

/// Built-in kinds that the cluster makes as it runs, beside pods, Jobs, nodes and events.
const RUN_TIME_KINDS: &str = "ReplicaSet ReplicationController ControllerRevision Lease LeaseCandidate \
    Endpoints EndpointSlice IPAddress CSINode CSIStorageCapacity VolumeAttachment CertificateSigningRequest \
    PodCertificateRequest ComponentStatus ResourceSlice ResourceClaim StorageVersion StorageVersionMigration \
    Binding Eviction Scale";

/// Custom kinds, written as `Kind.group`, that controllers make as they work. People install some such objects too.
static WORK_RECORDS: Pattern = pattern!(
    // Measurements and findings.
    r"^\w*(Report|RequestCount|Event|Review|Status|NodeState|ConnectivityCheck)\.",
    // One for each request, attempt or revision.
    r"|^(CertificateRequest|InstallPlan|Workflow|WorkflowTask\w+|\w*(Pipeline|Task|Analysis)Run)\.",
    r"|^(UpdateRequest|\w+Revision|Revision|Build\.build|VirtualMachineInstance|\w*Checkpoint|PodGroup)\.",
    r"|^((Pod\w+)?Backup|(Pod\w+)?Restore|\w*Snapshot|\w*SnapshotContent",
    r"|(Engine|Replica|InstanceManager|Volume)\.longhorn)\.",
);

/// Custom kinds that only controllers make. Their objects may have an installer's marks, copied from another object.
static NEVER_INSTALLED: Pattern = pattern!(
    r"\.metrics\.k8s\.io$|^\w+\.acme\.cert-manager\.",
    // One for each node, pod or address.
    r"|^(\w*Node|\w*NodeInfo|\w*NodeTopology|NodeFeature|NodeResourceTopology|NodeClaim|\w*Machine)\.",
    r"(cilium|longhorn|nfd|topology|karpenter|cluster\.x-k8s|infrastructure|machine\.|vpcresources|storage)",
    r"|^(CiliumEndpoint\w*|CiliumIdentity|IPAM(Block|Handle)",
    r"|BlockAffinity|WorkloadEndpoint|PolicyEndpoint)\.",
    r"|^(HostSubnet|NetNamespace|RangeAllocation|Profile\.tuned|KubeadmConfig)\.",
    // Sessions, whose names can be credentials.
    r"|^(\w*OAuth\w+Token|OAuthClientAuthorization|(Token|AuthToken)\.\w+\.cattle|\w+\.dex\.coreos)\.",
    // Copies of other objects or of a catalogue, and k3s's record of the files that it applied.
    r"|^(PackageManifest|(Image|ImageTag|ImageStream(Tag|Image))\.image|Project\.project|Addon\.k3s)\.",
    r"|^(ETCDSnapshotFile|StorageVersionMigration|StorageState)\.",
);

/// Whether the objects of this kind have settings as a rule. [`was_installed_anyway`] makes the exceptions.
pub(crate) fn has_settings(kind: &ObjectKind) -> bool {
    match kind {
        ObjectKind::Derived(_) | ObjectKind::HelmRevision => false,
        ObjectKind::Pod | ObjectKind::Job | ObjectKind::Node | ObjectKind::Event => false,
        ObjectKind::Other(name) if kind.custom_group().is_some() => {
            !WORK_RECORDS.is_match(name) && !NEVER_INSTALLED.is_match(name)
        }
        ObjectKind::Other(name) => !is_among(name, RUN_TIME_KINDS),
        _ => true,
    }
}

/// A schedule ends the name of each record with a time, as in `daily-20260101020000`.
static DATED_NAME: Pattern = pattern!(r"\d{8}");

/// Whether somebody installed this object of a custom kind that controllers usually make, as when a chart has a
/// `Backup` or a `Workflow`. A controller copies annotations to what it makes, but also owns it or generates its name.
pub(crate) fn was_installed_anyway(kind: &ObjectKind, metadata: &Metadata) -> bool {
    let Metadata { annotations, name, .. } = metadata;
    let has_installers_mark = || {
        !annotations.release.is_empty()
            || annotations.last_applied.is_some()
            || annotations.argo_tracking_id.ends_with(&format!("/{name}"))
            || metadata.label("kustomize.toolkit.fluxcd.io/name").is_some()
    };
    matches!(kind, ObjectKind::Other(kind) if kind.contains('.') && !NEVER_INSTALLED.is_match(kind))
        && metadata.owner_references.is_empty()
        && metadata.generate_name.is_empty()
        && !DATED_NAME.is_match(name)
        && has_installers_mark()
}

const GENERATED_SECRET_TYPES: &str =
    "helm.sh/release.v1 bootstrap.kubernetes.io/token kubernetes.io/service-account-token";

/// Labels and annotations that only generated objects have.
const GENERATED_MARKS: [&str; 7] = [
    // A lock for leader election.
    "control-plane.alpha.kubernetes.io/leader",
    // An APIService that mirrors a built-in group or a CRD.
    "kube-aggregator.kubernetes.io/automanaged",
    // A service account's credentials for OpenShift's registry.
    "openshift.io/token-secret.name",
    "openshift.io/internal-registry-auth-token.service-account",
    // What exists only while a certificate is being issued.
    "cert-manager.io/next-private-key",
    "acme.cert-manager.io/http01-solver",
    // An operator's description, which is copied to every namespace.
    "olm.copiedFrom",
];

/// ConfigMaps that give every namespace a certificate.
const COPIED_CONFIG_MAPS: &str = "kube-root-ca.crt openshift-service-ca.crt istio-ca-root-cert";

/// Whether a controller made this object of a kind that people install too.
pub(super) fn is_generated(object: &StoredJson, cluster: &Cluster) -> bool {
    let name = &*object.id.name;
    let is_generated_of_its_kind = match object.kind.as_str() {
        "Secret" => is_among(object.text("/type"), GENERATED_SECRET_TYPES),
        "ConfigMap" => is_among(name, COPIED_CONFIG_MAPS) || object.label("owner") == Some("helm"),
        "RoleBinding" => {
            is_among(name, "system:deployers system:image-builders system:image-pullers")
                && object.annotation("openshift.io/description").is_some()
        }
        _ => false,
    };
    let mut owner_kinds =
        object.owners().iter().map(|it| ObjectKind::new(text(&it["apiVersion"]), text(&it["kind"])));
    is_generated_of_its_kind
        || GENERATED_MARKS.iter().any(|mark| object.label(mark).or(object.annotation(mark)).is_some())
        || owner_kinds.any(|kind| !has_settings(&kind) && !installs_objects(&kind))
        || is_passing_hook(object)
        || cluster.is_old_revision(object)
        // A workload or a Service with a node's name is more likely a coincidence.
        || (object.id.summary().is_none() && cluster.is_named_after_node(name))
}

/// A package's revision is a record of the past, but what it owns is installed.
fn installs_objects(owner: &ObjectKind) -> bool {
    let name = owner.to_string();
    name.contains("Revision.") || name.starts_with("Addon.")
}

/// A hook that is deleted when it has run, or that a first install does not make. Other hooks stay installed.
fn is_passing_hook(object: &StoredJson) -> bool {
    let policies = ["helm.sh/hook-delete-policy", "argocd.argoproj.io/hook-delete-policy"];
    policies.iter().filter_map(|key| object.annotation(key)).any(|it| it.to_lowercase().contains("succeeded"))
        || object.annotation("helm.sh/hook").is_some_and(|hooks| !hooks.contains("install"))
}

/// Such a service account is listed only once somebody has changed it.
pub(super) fn is_in_every_namespace(object: &StoredJson) -> bool {
    object.kind == "ServiceAccount" && is_among(&object.id.name, "default builder deployer")
}

pub(super) fn is_default_role_or_binding(object: &StoredJson) -> bool {
    object.label("kubernetes.io/bootstrapping") == Some("rbac-defaults")
}

pub(super) fn is_kubernetes_own(object: &StoredJson, cluster: &Cluster) -> bool {
    let name = &*object.id.name;
    match (object.kind.as_str(), object.id.namespace()) {
        ("Namespace", _) => is_among(name, "default kube-system kube-public kube-node-lease"),
        ("PriorityClass", _) => is_among(name, "system-cluster-critical system-node-critical"),
        ("Service", "default") | ("ServiceCIDR", _) => name == "kubernetes",
        ("ConfigMap", "kube-system") => is_among(
            name,
            "extension-apiserver-authentication kube-apiserver-legacy-service-account-token-tracking",
        ),
        ("ServiceAccount", "kube-system") => cluster.is_controller_account(name),
        ("FlowSchema" | "PriorityLevelConfiguration", _) => {
            object.annotation("apf.kubernetes.io/autoupdate-spec") == Some("true")
        }
        _ => is_default_role_or_binding(object),
    }
}
