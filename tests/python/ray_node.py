"""`ray start`, for a node that keeps to loopback and calls nothing outside."""

from keima.cluster.connection import import_private_ray

if __name__ == "__main__":
    import_private_ray()
    from ray._private import ray_constants, services
    from ray.scripts.scripts import main

    # The setting that keeps Ray to loopback also makes this command refuse a second node.
    ray_constants.ENABLE_RAY_CLUSTER = True
    services.get_node_ip_address = lambda *_: "127.0.0.1"
    main()
