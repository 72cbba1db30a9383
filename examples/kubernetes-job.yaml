# Transcribes /data/calls in 16 shards. A pod that is taken away starts again, and resumes.
apiVersion: batch/v1
kind: Job
metadata: {name: transcribe}
spec:
  completionMode: Indexed
  completions: 16
  parallelism: 16
  backoffLimitPerIndex: 5
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      - {action: FailIndex, onExitCodes: {operator: In, values: [1, 2]}}
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: voxmill
          image: YOUR_IMAGE_WITH_VOXMILL
          command: [sh, -c, 'exec voxmill transcribe /data/calls -o /data/transcripts --shard "$JOB_COMPLETION_INDEX/16"']
          env: [{name: VOXMILL_CACHE, value: /data/cache}]
          resources: {limits: {cpu: 8, memory: 4Gi}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
