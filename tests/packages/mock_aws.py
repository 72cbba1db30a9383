"""As much of S3, ECR and SageMaker as the manual calls. It refuses a request that names what was never made.

The aws command has by then checked each request against AWS's own model of the service.
"""

import contextlib
import http.server
import json
import threading
from base64 import b64encode

# What an operation makes, and the key of its name.
MAKES = {
    "CreateModel": ("model", "ModelName"),
    "CreateEndpointConfig": ("config", "EndpointConfigName"),
    "CreateEndpoint": ("endpoint", "EndpointName"),
    "CreateTransformJob": ("job", "TransformJobName"),
}


def needs_of(operation, request):
    if operation == "CreateModel":
        return [("object", request["PrimaryContainer"]["ModelDataUrl"].removeprefix("s3://"))]
    if operation == "CreateEndpointConfig":
        return [("model", variant["ModelName"]) for variant in request["ProductionVariants"]]
    if operation == "CreateEndpoint":
        return [("config", request["EndpointConfigName"])]
    return [("model", request["ModelName"])]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"] or 0))

    def answer(self, needs, reply=None):
        missing = [need for need in needs if need not in self.server.made]
        text = (
            json.dumps({"__type": "ValidationException", "message": f"not found: {missing}"})
            if missing
            else json.dumps(reply)
            if reply
            else ""
        )
        self.send_response(400 if missing else 200)
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(text.encode())

    def do_PUT(self):
        self.body()
        self.server.made.add(("object", self.path.removeprefix("/")))
        self.answer([])

    def do_POST(self):
        body = self.body()
        if self.path.startswith("/endpoints/"):
            location = self.headers["X-Amzn-SageMaker-InputLocation"]
            audio = [("object", location.removeprefix("s3://"))] if location else []
            return self.answer([("running endpoint", self.path.split("/")[2]), *audio])
        operation, request = self.headers["X-Amz-Target"].split(".")[-1], json.loads(body)
        if operation == "GetAuthorizationToken":
            return self.answer([], {"authorizationData": [{"authorizationToken": b64encode(b"AWS:any").decode()}]})
        if operation == "DescribeEndpoint":
            self.server.made.add(("running endpoint", request["EndpointName"]))
            return self.answer([("endpoint", request["EndpointName"])], {"EndpointStatus": "InService"})
        kind, key = MAKES[operation]
        self.server.made.add((kind, request[key]))
        return self.answer(needs_of(operation, request))

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mock_aws(objects):
    """Gives its address. `objects` are in S3 already, as BUCKET/KEY."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.made = {("object", name) for name in objects}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
