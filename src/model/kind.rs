//! The kinds of thing that a run has, and the one table that describes them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

use super::{Evidence, ObjectId};
use crate::kubernetes::{self, Component, Release};

/// What a milestone, an object or a deviation's item is about.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The Kubernetes version.
    Version,
    /// The mutating or the validating admission chain; in a deviation, one plugin.
    Admission,
    /// A built-in group-version.
    Api,
    /// The apiserver began to serve.
    Serving,
    /// A group-version of custom resources.
    Crd,
    /// A group-version that an APIService provides.
    Aggregated,
    /// A Service got its cluster IP; as an object, any Service.
    Service,
    /// A range of cluster IPs.
    ServiceCidr,
    /// The first write of a kind of resource.
    Resource,
    /// A Helm release.
    Release,
    /// One CustomResourceDefinition.
    Definition,
    /// A Deployment, DaemonSet, StatefulSet, CronJob or static pod.
    Workload,
    /// An admission webhook.
    Webhook,
    /// The nodes of one role.
    Node,
    /// One of the apiserver's flags.
    Flag,
    /// Any other object of the cluster, with its kind in its name, as `ConfigMap shop/web`.
    Object,
}

/// One row of the table.
#[derive(Debug, Clone, Copy)]
pub(crate) struct About {
    /// The word for one such thing in a sentence.
    pub noun: &'static str,
    /// The key that selects the kind in a waiver or a deadline.
    pub selector: &'static str,
    /// The list in which a baseline has such things. The version and the service range have keys of their own
    /// instead.
    pub list: Option<List>,
    /// Whether such milestones decide a stage's time and order.
    pub is_timed: bool,
    /// The sources that show the kind as a milestone, which is something that happened.
    pub milestone_in: &'static [Evidence],
    /// The sources that show the kind as an object, which is something that exists at the end.
    pub object_in: &'static [Evidence],
    /// The first minor release of Kubernetes that logs the kind.
    pub logged_from: u32,
    /// Whether a restart of an existing cluster shows the milestone again.
    pub survives_restart: bool,
    pub subject: Subject,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct List {
    pub key: &'static str,
    pub detail: Detail,
    /// The description in the baseline's JSON Schema.
    pub holds: &'static str,
}

/// What a list has beside each name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    None,
    Count,
    Attributes,
    Value,
}

/// The form of a subject, which tells where its group or namespace is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// `cilium.io/v2`.
    GroupVersion,
    /// `certificates.cert-manager.io`.
    InGroup,
    /// `monitoring/grafana`.
    InNamespace,
    Plain,
}

impl Kind {
    pub(crate) const fn about(self) -> About {
        use Evidence::{Audit, Log, Objects};
        const fn list(key: &'static str, detail: Detail, holds: &'static str) -> Option<List> {
            Some(List { key, detail, holds })
        }
        const fn milestone(noun: &'static str, selector: &'static str) -> About {
            About {
                noun,
                selector,
                list: None,
                is_timed: false,
                milestone_in: &[Log],
                object_in: &[],
                logged_from: 0,
                survives_restart: true,
                subject: Subject::Plain,
            }
        }
        const fn object(noun: &'static str, selector: &'static str, subject: Subject) -> About {
            About { milestone_in: &[], object_in: &[Audit, Objects], subject, ..milestone(noun, selector) }
        }

        match self {
            Self::Version => About { milestone_in: &[Log, Audit], ..milestone("version", "version") },
            Self::Admission => About {
                list: list("plugins", Detail::None, "Admission plugins."),
                ..milestone("admission plugin", "plugin")
            },
            Self::Api => About {
                list: list("apis", Detail::None, "Built-in group-versions, as apps/v1."),
                logged_from: 27,
                subject: Subject::GroupVersion,
                ..milestone("API", "api")
            },
            Self::Serving => About { milestone_in: &[Log, Audit], ..milestone("serving", "serving") },
            Self::Crd => About {
                list: list(
                    "crds",
                    Detail::Count,
                    "Group-versions of CRDs, each with how often it is announced; or only a list of them.",
                ),
                is_timed: true,
                milestone_in: &[Log, Audit],
                logged_from: 27,
                subject: Subject::GroupVersion,
                ..milestone("CRD group", "crd")
            },
            Self::Aggregated => About {
                list: list("aggregated", Detail::None, "Group-versions that an APIService provides."),
                noun: "aggregated API",
                selector: "aggregated",
                ..Self::Crd.about()
            },
            Self::Service => About {
                list: list("services", Detail::None, "Services, as namespace/name."),
                is_timed: true,
                milestone_in: &[Log, Audit],
                logged_from: 23,
                survives_restart: false,
                ..object("service", "service", Subject::InNamespace)
            },
            Self::ServiceCidr => About {
                logged_from: 33,
                survives_restart: false,
                ..milestone("service range", "service-cidr")
            },
            Self::Resource => About {
                list: list(
                    "resources",
                    Detail::None,
                    "Kinds of resource that get written, as deployments.apps.",
                ),
                survives_restart: false,
                subject: Subject::InGroup,
                ..milestone("resource", "resource")
            },
            Self::Release => About {
                list: list("releases", Detail::Attributes, "Helm releases, as namespace/name."),
                ..object("Helm release", "release", Subject::InNamespace)
            },
            Self::Definition => About {
                list: list("definitions", Detail::Attributes, "CRDs, as certificates.cert-manager.io."),
                ..object("CRD", "definition", Subject::InGroup)
            },
            Self::Workload => About {
                list: list("workloads", Detail::Attributes, "Workloads and static pods, as namespace/name."),
                ..object("workload", "workload", Subject::InNamespace)
            },
            Self::Webhook => About {
                list: list("webhooks", Detail::Attributes, "Admission webhooks."),
                ..object("webhook", "webhook", Subject::InGroup)
            },
            Self::Node => About {
                list: list("nodes", Detail::Attributes, "Nodes, by their role."),
                ..object("node", "node", Subject::Plain)
            },
            Self::Flag => About {
                list: list(
                    "flags",
                    Detail::Value,
                    "The control plane's flags, each with its value or * for any. Any but the apiserver's has its program, as in `etcd/--snapshot-count`.",
                ),
                object_in: &[Log, Audit, Objects],
                ..object("flag", "flag", Subject::Plain)
            },
            Self::Object => About {
                list: list("settings", Detail::None, "Objects under `settings`, as `ConfigMap shop/web`."),
                ..object("object", "object", Subject::Plain)
            },
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        self.about().noun
    }

    pub(crate) fn is_logged_by(self, release: Release) -> bool {
        release.series() >= (1, self.about().logged_from)
    }

    pub(crate) fn is_timed(self) -> bool {
        self.about().is_timed
    }

    pub(crate) fn is_object(self) -> bool {
        !self.about().object_in.is_empty()
    }

    /// Whether bootdiff derives such objects from the cluster's own, and a baseline has them under `objects`.
    pub(crate) fn is_derived(self) -> bool {
        self.is_object() && self != Self::Object
    }

    /// Whether a baseline lists such things in stages. Plugins are in their admission chains instead.
    pub(crate) fn is_staged(self) -> bool {
        let about = self.about();
        about.list.is_some() && !about.milestone_in.is_empty() && self != Self::Admission
    }

    /// Whether this is an add-on's group-version. A log often cannot tell a CRD group from an aggregated API.
    pub(crate) fn is_group(self) -> bool {
        matches!(self, Self::Crd | Self::Aggregated)
    }

    /// The kind under which milestones are compared. CRD groups and aggregated APIs are one family.
    pub(crate) fn family(self) -> Self {
        if self.is_group() { Self::Crd } else { self }
    }

    /// The API group that such a subject names, if it names one.
    pub(crate) fn group(self, subject: &str) -> Option<&str> {
        match self.about().subject {
            Subject::GroupVersion => Some(kubernetes::group_of(subject)),
            Subject::InGroup => Some(kubernetes::resource_group(subject)),
            Subject::InNamespace | Subject::Plain => None,
        }
    }

    /// The add-on that such a subject belongs to, if it is not Kubernetes' own.
    pub(crate) fn addon(self, subject: &str) -> Option<Component> {
        if self == Self::Object {
            return Some(ObjectId::parse(self, subject).suggested_component());
        }
        if self.about().subject == Subject::InNamespace {
            return Some(Component::for_service(subject));
        }
        self.group(subject)
            .filter(|group| self != Self::Api && !kubernetes::is_built_in(group))
            .map(Component::for_group)
    }
}
