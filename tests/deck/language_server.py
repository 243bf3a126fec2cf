"""Talks to yaml-language-server as an editor does."""

import itertools
import json
import subprocess


class Editor:
    def __init__(self, folder, schema):
        self.folder, self.ids = folder, itertools.count()
        # With the schema stores off, the server asks nothing of the network.
        self.settings = {
            "schemas": {schema: ["workflows/scenarios/**/*.yaml"]},
            "schemaStore": {"enable": False},
            "kubernetesCRDStore": {"enable": False},
        }
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(["yaml-language-server", "--stdio"], stdin=pipe, stdout=pipe)
        capabilities = {"workspace": {"configuration": True}}
        self.request("initialize", processId=None, rootUri=folder.as_uri(), capabilities=capabilities)
        self.send(method="initialized", params={})
        self.receive(lambda message: message.get("method") == "workspace/configuration")

    def close(self):
        self.server.kill()
        self.server.communicate()

    def errors(self, text):
        """The line, from 1, and the message of each error."""
        uri = self.open(text)
        published = self.receive(
            lambda message: "diagnostics" in (params := message.get("params", {})) and params["uri"] == uri
        )
        return [(found["range"]["start"]["line"] + 1, found["message"]) for found in published["params"]["diagnostics"]]

    def at_cursor(self, method, text):
        """The answer to a request at the | in the text."""
        before = text.partition("|")[0].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1])}
        document = {"uri": self.open(text.replace("|", ""))}
        return self.request(f"textDocument/{method}", textDocument=document, position=position)

    def open(self, text):
        uri = (self.folder / f"workflows/scenarios/{next(self.ids)}.yaml").as_uri()
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        return uri

    def request(self, method, **params):
        number = next(self.ids)
        self.send(id=number, method=method, params=params)
        return self.receive(lambda message: message.get("id") == number and "method" not in message)["result"]

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted):
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(length))
            if "id" in message and "method" in message:
                sections = [item["section"] for item in message.get("params", {}).get("items", ())]
                self.send(id=message["id"], result=[self.settings if name == "yaml" else {} for name in sections])
            if is_wanted(message):
                return message
