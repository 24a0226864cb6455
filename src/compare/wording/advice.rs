//! The usual remedy for a cause, where there is one. None is better than a wrong one.

use crate::model::{Callee, Cause, Diagnosis, Failing, Problem, ProblemKind};

pub(super) fn for_problem(problem: &Problem) -> Option<&'static str> {
    match (problem.callee, problem.kind) {
        (Some(callee), _) => for_callee(callee, problem),
        (_, ProblemKind::Fatal) => for_death(problem),
        (_, ProblemKind::Etcd) => for_etcd(problem),
        (_, ProblemKind::Webhook | ProblemKind::Apiservice) => for_extension(problem),
        (_, ProblemKind::Auth) => Some(for_client(problem)),
        _ => for_anything(problem.diagnosis?),
    }
}

/// What holds whichever part of the process met the error.
fn for_anything(diagnosis: Diagnosis) -> Option<&'static str> {
    Some(match diagnosis {
        Diagnosis::EtcdFull => {
            "compact and defragment etcd, or raise its --quota-backend-bytes; then run `etcdctl alarm disarm`"
        }
        Diagnosis::DiskFull => "free space on the node's disk",
        Diagnosis::NotYetValid => "check the clocks of this node and of the one that issued the certificate",
        Diagnosis::DroppedVersion => {
            "put that version back into the CRD, or go back to the release that has it; rewrite the objects in the storage version before you drop it"
        }
        Diagnosis::Undecryptable => {
            "put the provider and key that wrote this data back into --encryption-provider-config; every apiserver needs the same keys"
        }
        Diagnosis::KeyMismatch => "the certificate and the key are not a pair; replace both together",
        Diagnosis::MissingFile => "check the path, and that its folder is mounted where the apiserver runs",
        Diagnosis::UnreadableFile => "check the file's owner and mode, and its SELinux label",
        Diagnosis::TooManyFiles => "raise the node's limits on open files and inotify instances",
        Diagnosis::Throttled => {
            "the apiserver was overloaded, or its caches were still filling from a slow etcd"
        }
        Diagnosis::RangeFull => {
            "delete services that are not needed, or from 1.33 add a ServiceCIDR; for node ports, widen --service-node-port-range"
        }
        Diagnosis::OutsideRange => {
            "put the range back as it was when the service was made, or recreate the service"
        }
        Diagnosis::FailingCheck => {
            "`kubectl get --raw '/readyz?verbose'` lists the checks, and /readyz/NAME gives the reason"
        }
        Diagnosis::MemberLeft => "look at that node: its apiserver stopped renewing its lease",
        Diagnosis::OutOfMemory => "give the node or the container more memory",
        Diagnosis::LeaseLost => {
            "a lease is lost when the datastore or the node is too slow; look at disk latency and CPU"
        }
        Diagnosis::WebhookFailed => "remove that webhook's configuration until its pods can run",
        _ => return None,
    })
}

fn for_death(fatal: &Problem) -> Option<&'static str> {
    let diagnosis = fatal.diagnosis?;
    if fatal.is_a_neighbours() {
        // Its flags and files are not the apiserver's.
        return for_anything(diagnosis).filter(|_| diagnosis != Diagnosis::MissingFile);
    }
    Some(match diagnosis {
        Diagnosis::UnknownFlag => "correct the flag's name or remove it; this release does not have it",
        Diagnosis::BadFlagValue => "correct that flag's value",
        Diagnosis::UnknownPlugin => {
            "remove the plugin from --enable-admission-plugins or --disable-admission-plugins, or correct its name"
        }
        Diagnosis::UnknownGate => {
            "remove the gate from --feature-gates; this release does not let it be set so"
        }
        Diagnosis::BadEncryptionConfig => "correct the file that --encryption-provider-config names",
        Diagnosis::PortInUse => "stop the process that holds the port, which is often an earlier apiserver",
        Diagnosis::NoDefaultRoute => "give the node a default route, or set --advertise-address",
        Diagnosis::NoEtcd => "check that etcd runs and that --etcd-servers names it",
        Diagnosis::TimedOut => "this is how a start ends when etcd does not answer; check that it runs",
        Diagnosis::HookFailed => {
            "a hook that gives up has usually waited for etcd, or for a webhook that fails closed"
        }
        Diagnosis::Panic => "the stack below that line shows where; try the latest patch release",
        other => return for_anything(other),
    })
}

fn for_etcd(problem: &Problem) -> Option<&'static str> {
    Some(match (problem.diagnosis, problem.class) {
        (Some(Diagnosis::Expired), _) => {
            "renew etcd's certificates, as `kubeadm certs renew all` does, and check the node's clock"
        }
        (Some(Diagnosis::WrongName), _) => {
            "name etcd in --etcd-servers as its certificate does, or reissue that certificate"
        }
        (Some(Diagnosis::HungUp), _) => {
            "if etcd serves TLS, --etcd-servers needs https:// and --etcd-cafile, --etcd-certfile and --etcd-keyfile"
        }
        (Some(Diagnosis::NotTls), _) => {
            "etcd does not serve TLS there; turn it on, or use http:// in --etcd-servers"
        }
        (Some(Diagnosis::NoLeader), _) => "check that most of etcd's members run and reach each other",
        (Some(Diagnosis::TooLarge), _) => {
            "one object is over etcd's --max-request-bytes; find the client that writes it"
        }
        (Some(diagnosis @ (Diagnosis::EtcdFull | Diagnosis::DiskFull | Diagnosis::NotYetValid)), _) => {
            return for_anything(diagnosis);
        }
        (_, Cause::Certificate) => {
            "check --etcd-cafile, --etcd-certfile and --etcd-keyfile against etcd's own certificates"
        }
        (_, Cause::Address) => "correct the address in --etcd-servers",
        (Some(Diagnosis::MissingFile), _) | (_, Cause::NotReady) => {
            "check that etcd runs and listens on that address"
        }
        (_, Cause::Timeout) => {
            "check that etcd runs, and look in its own log for a slow disk or a lost leader"
        }
        (_, Cause::RequestTimeout) => {
            "the log does not say what they waited for; etcd and webhooks are the usual reasons"
        }
        _ => return None,
    })
}

/// For an admission webhook or an aggregated API.
fn for_extension(problem: &Problem) -> Option<&'static str> {
    Some(match (problem.diagnosis, problem.class) {
        (Some(Diagnosis::Expired), _) => "renew its serving certificate, and restart its pods",
        (Some(Diagnosis::NotYetValid), _) => return for_anything(Diagnosis::NotYetValid),
        (Some(Diagnosis::WrongName), _) => {
            "reissue its serving certificate for the name SERVICE.NAMESPACE.svc"
        }
        (Some(Diagnosis::NotTls), _) => "it must serve HTTPS; check which port its service points at",
        (_, Cause::Certificate) if problem.kind == ProblemKind::Webhook => {
            "make the webhook configuration's caBundle match its serving certificate"
        }
        (_, Cause::Certificate) => "make the APIService's caBundle match its serving certificate",
        (_, Cause::NotReady) if problem.failing == Some(Failing::Closed) => {
            "wait for the webhook's pods before installing what it guards, or remove its configuration"
        }
        (_, Cause::NotReady) => "check that its service exists and has ready pods",
        (_, Cause::Timeout) => "check that the control plane can reach its pods, and how fast they answer",
        _ => return None,
    })
}

fn for_client(problem: &Problem) -> &'static str {
    match problem.diagnosis {
        Some(Diagnosis::Distrusted) if problem.is_local() => {
            "if that is the apiserver itself, its loopback certificate has expired, and a restart makes a new one"
        }
        Some(Diagnosis::Distrusted) => "give that client the cluster's current CA certificate",
        Some(Diagnosis::Expired) => {
            "renew the client's certificate; `kubeadm certs check-expiration` lists the control plane's"
        }
        Some(Diagnosis::NotYetValid) => "check the clocks of this node and of the client's",
        Some(Diagnosis::TokenFromTheFuture) => {
            "the token's issuer, such as another apiserver, had a clock ahead of this node's; check NTP on both"
        }
        Some(Diagnosis::Untrusted) => {
            "find the client whose certificate neither --client-ca-file nor --requestheader-client-ca-file covers"
        }
        _ => {
            "find the client with the stale token; if all service accounts fail, check --service-account-key-file"
        }
    }
}

fn for_callee(callee: Callee, problem: &Problem) -> Option<&'static str> {
    let is_untrusted = problem.class == Cause::Certificate;
    Some(match callee {
        Callee::Datastore => {
            return problem
                .diagnosis
                .and_then(for_anything)
                .or(Some("look in the log of etcd, or of the database that stands in for it"));
        }
        Callee::KmsPlugin if problem.target.is_empty() => {
            "look at the KMS plugin's log, and at its access to the key"
        }
        Callee::KmsPlugin => {
            "start the KMS plugin, and mount its socket at the endpoint that --encryption-provider-config gives"
        }
        Callee::TokenWebhook => {
            "check the server and the CA in --authentication-token-webhook-config-file, and that it runs"
        }
        Callee::AuthorizationWebhook => {
            "check the server and the CA in --authorization-webhook-config-file or --authorization-config, and that it runs"
        }
        Callee::AuditWebhook => {
            "events are being lost; check the server in --audit-webhook-config-file, and that it keeps up"
        }
        Callee::ConversionWebhook if is_untrusted => {
            "make the caBundle in the CRD's spec.conversion match the webhook's certificate"
        }
        Callee::ConversionWebhook => {
            "check that the service in the CRD's spec.conversion exists and has ready pods"
        }
        Callee::OidcIssuer if is_untrusted => {
            "give the issuer's CA in --oidc-ca-file, or in --authentication-config"
        }
        Callee::OidcIssuer => "check the issuer's URL, and that the control plane can reach it",
        Callee::Kubelet if is_untrusted => {
            "have the kubelet's serving certificate signed by --kubelet-certificate-authority for that name: set serverTLSBootstrap, and approve its request"
        }
        Callee::Kubelet if problem.class == Cause::Address => {
            "put InternalIP first in --kubelet-preferred-address-types"
        }
        Callee::Kubelet => "check that the kubelet runs, and that the control plane can reach its port",
        Callee::Konnectivity => {
            "check that the konnectivity agents run, and can reach every konnectivity server"
        }
        Callee::AggregatedApi => "check that its service exists and has ready pods",
        Callee::TracingCollector => "check the endpoint in --tracing-config-file",
    })
}
