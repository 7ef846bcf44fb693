# An idle container in which to run the operator's commands, which need more privileges than any service has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: toolbox
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: toolbox }
  template:
    metadata:
      labels: { app.kubernetes.io/name: toolbox, app.kubernetes.io/component: belfry-toolbox }
    spec:
      # As the first process, sleep ignores SIGTERM.
      terminationGracePeriodSeconds: 1
      # Service links would set variables such as NATS_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: belfry
          image: belfry:0.3.0
          command: [sleep]
          args: [infinity]
          envFrom:
            - configMapRef: { name: belfry }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: belfry, key: OPERATOR_DATABASE_URL }
            - { name: NATS_USER, value: operator }
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry, key: NATS_OPERATOR_PASSWORD }
          resources:
            requests: { cpu: 10m, memory: 64Mi }
            limits: { memory: 384Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: ca, mountPath: /etc/belfry/ca, readOnly: true }
            # For the copy of a large file that belfry directory sync keeps while it runs.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: ca
          configMap: { name: belfry-ca, optional: true }
