use super::*;

/// One cluster's objects, with everything that differs from another's made from `n`.
fn cluster(n: u8) -> Vec<Json> {
    let (node, address, service) = (format!("worker-{n}"), format!("10.0.0.{n}"), format!("10.96.0.{n}"));
    let certificate = format!("-----BEGIN CERTIFICATE-----\nMII{n}\n-----END CERTIFICATE-----\n");
    let generated = format!("settings-{n}bt8mk4g7h");
    let metadata = json!({"annotations": {"checksum/config": n, "example.com/last-applied": n}});
    let spec = json!({
        "peer": format!("https://{node}:2380,{address}"), "dns": service, "ca": certificate.repeat(n.into()), "from": generated,
        "since": format!("2030-01-0{n}T00:00:00Z"), format!("0000000{n}-0000-4000-8000-00000000000a"): format!("{n}abcdef0123456789"),
    });
    vec![
        object(
            "v1",
            "Node",
            &node,
            json!({"status": {"addresses": [{"type": "InternalIP", "address": address}]}}),
        ),
        object(
            "v1",
            "Service",
            "shop/dns",
            json!({"spec": {"clusterIP": service, "ports": [{"port": 53, "nodePort": n}]}}),
        ),
        object("v1", "Secret", &format!("kube-system/{node}.node-password"), json!({})),
        object("example.com/v1", "Widget", "shop/one", json!({"metadata": metadata, "spec": spec})),
        config_map(&format!("shop/{generated}"), json!({"hosts": format!("{address} {node}\n")})),
    ]
}

#[test]
fn clusters_that_are_built_alike_have_the_same_settings() {
    assert_eq!(lines(&cluster(2)), lines(&cluster(4)));
    assert_eq!(
        ids(&cluster(2)),
        ["Service shop/dns", "ConfigMap shop/settings-*", "Widget.example.com shop/one"]
    );
    assert!(lines(&cluster(2)).contains(&"spec.peer = https://<node>:2380,<node address>".into()));
}

#[test]
fn what_only_looks_like_noise_stays() {
    let image = format!("web@sha256:{}", "ab".repeat(32));
    let mut one = widget(json!({"image": image, "peer": "10.0.0.21", "user": "MustRunAsNonRoot"}));
    one["metadata"]["annotations"] = json!({"example.com/upstream-hash-by": "$host"});
    assert_eq!(
        lines(&[cluster(2).remove(0), one]),
        [
            "annotations[example.com/upstream-hash-by] = $host",
            &format!("spec.image = {image}"),
            "spec.peer = 10.0.0.21",
            "spec.user = MustRunAsNonRoot",
        ]
    );
    let names = ["shop/web-configuration", "shop/web-https", "shop/web-shard-1"];
    assert_eq!(
        ids(&names.map(|name| config_map(name, json!({})))),
        names.map(|name| format!("ConfigMap {name}"))
    );
}

#[test]
fn kinds_that_are_made_at_run_time_have_no_settings() {
    for kind in [
        "Pod",
        "Lease",
        "Order.acme.cert-manager.io",
        "CiliumNode.cilium.io",
        "PolicyReport.wgpolicyk8s.io",
        "PodMetrics.metrics.k8s.io",
    ] {
        assert!(!has_settings(&kind.into()), "{kind}");
    }
    for kind in [
        "Role",
        "Certificate.cert-manager.io",
        "NodePool.karpenter.sh",
        "ScheduledBackup.postgresql.cnpg.io",
        "VirtualMachine.kubevirt.io",
    ] {
        assert!(has_settings(&kind.into()), "{kind}");
    }
}

#[test]
fn generated_objects_are_left_out() {
    let marked = |name, metadata| object("v1", "ConfigMap", name, json!({"metadata": metadata}));
    let hook = |policy| json!({"annotations": {"helm.sh/hook": "pre-install", "helm.sh/hook-delete-policy": policy}});
    let owner = |kind, name| json!({"ownerReferences": [{"apiVersion": "v1", "kind": kind, "name": name}]});
    let objects = [
        config_map("shop/kube-root-ca.crt", json!({})),
        marked("shop/lock", owner("Pod", "web")),
        marked("shop/passing", hook("hook-succeeded")),
        marked("shop/staying", hook("before-hook-creation")),
        marked("shop/config-9", owner("ConfigMap", "revision-status-9")),
        marked("shop/config-10", owner("ConfigMap", "revision-status-10")),
        object("v1", "Secret", "shop/history", json!({"type": "helm.sh/release.v1"})),
        object("v1", "ServiceAccount", "shop/default", json!({"secrets": [{"name": "default-token-x2k4p"}]})),
        object("v1", "ServiceAccount", "mail/default", json!({"automountServiceAccountToken": false})),
    ];
    assert_eq!(
        ids(&objects),
        ["ConfigMap shop/config-*", "ConfigMap shop/staying", "ServiceAccount mail/default"]
    );
    assert_eq!(&*read(&objects)[0].source.name, "config-10");
}

#[test]
fn generated_names_stay_apart_only_if_their_settings_differ() {
    let objects = [("x2k4p", 2), ("b7c9d", 1), ("m5n6q", 1)]
        .map(|(end, size)| config_map(&format!("shop/a-{end}"), json!({"size": size})));
    assert_eq!(ids(&objects), ["ConfigMap shop/a-*", "ConfigMap shop/a-*#2"]);
    assert_eq!(lines(&objects), ["data.size = 1", "data.size = 2"]);
}

#[test]
fn replicas_do_not_count_under_an_autoscaler() {
    let web = [object("apps/v1", "Deployment", "shop/web", json!({"spec": {"replicas": 7}}))];
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let scaler = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "shop/web",
        json!({"spec": {"scaleTargetRef": target}}),
    );
    assert_eq!(lines(&web), ["replicas = 7"]);
    assert!(read(&[web[0].clone(), scaler])[0].fields.is_empty());
}

#[test]
fn a_provisioned_volume_shows_only_where_it_departs_from_its_claim() {
    let objects = |size: &str| {
        let metadata = json!({"annotations": {"pv.kubernetes.io/provisioned-by": "disks"}});
        let claim = json!({"spec": {"volumeName": "pvc-1"}, "status": {"capacity": {"storage": "1Gi"}}});
        [
            object(
                "v1",
                "PersistentVolume",
                "pvc-1",
                json!({"metadata": metadata, "spec": {"capacity": {"storage": size}}}),
            ),
            object("v1", "PersistentVolumeClaim", "shop/data", claim),
        ]
    };
    assert_eq!(ids(&objects("1Gi")), ["PersistentVolumeClaim shop/data"]);
    assert_eq!(ids(&objects("2Gi"))[0], "PersistentVolume claimed-by-shop.data");
    assert_eq!(lines(&objects("2Gi")), ["capacity.storage = 2Gi"]);
}

#[test]
fn kubernetes_own_objects_are_told_by_their_marks_and_not_by_a_system_prefix() {
    let role = |name, labels| {
        object("rbac.authorization.k8s.io/v1", "ClusterRole", name, json!({"metadata": {"labels": labels}}))
    };
    let roles = [
        role("system:addon", json!({})),
        role("view", json!({"kubernetes.io/bootstrapping": "rbac-defaults"})),
    ];
    assert_eq!(read(&roles).iter().map(|role| role.is_kubernetes_own).collect_vec(), [false, true]);
}
