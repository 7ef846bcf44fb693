apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  replicas: 3
  template:
    spec:
      terminationGracePeriodSeconds: 60
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: nats }
      containers:
        - name: nats
          command: [sh, /etc/nats/start.sh, /etc/nats-tls]
          args: [--config, /etc/nats/cluster.conf]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          lifecycle:
            # Hands leadership and clients to the other servers first.
            preStop:
              exec: { command: [sh, -c, "nats-server --signal ldm=1 && sleep 45"] }
          volumeMounts:
            - { name: tls, mountPath: /etc/nats-tls, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: nats-tls }
