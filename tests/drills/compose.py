"""The project's compose file, run under a name and on ports of its own."""

import json
import os
import secrets
import shutil
import subprocess
import sys

from servers import LOOPBACK, PLATFORM, free_port

CI_BASE_IMAGE = "smartsan-ci-base"


def docker(*words, **options):
    done = subprocess.run(["docker", *words], capture_output=True, text=True, **options)
    if done.returncode:
        output = (done.stdout + done.stderr)[-4000:]
        raise RuntimeError(f"docker {' '.join(words)} failed:\n{output}")
    return done.stdout


def available():
    checks = (["docker", "info"], ["docker", "compose", "version"])
    return shutil.which("docker") and not any(
        subprocess.run(check, capture_output=True).returncode for check in checks
    )


class Compose:
    """Leaving it removes its containers and volumes. The images stay, so the next run is quick."""

    def __init__(self, **settings):
        self.name = f"smartsan-test-{secrets.token_hex(4)}"
        ports = ("HTTP_PORT", "HTTP_PORT_2", "XMPP_PORT", "XMPP_PORT_2")
        self.settings = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("SMARTSAN_", "COMPOSE_"))},
            **{f"SMARTSAN_{port}": str(free_port()) for port in ports},
            "COMPOSE_PROJECT_NAME": self.name,
            "COMPOSE_DISABLE_ENV_FILE": "true",
            "SMARTSAN_IMAGE": "smartsan-test",
            **settings,
        }
        if docker("images", "--quiet", CI_BASE_IMAGE):
            self.settings["SMARTSAN_BASE_IMAGE"] = CI_BASE_IMAGE
        self.urls = [f"http://{LOOPBACK}:{self.settings[f'SMARTSAN_{p}']}" for p in ports[:2]]
        self.xmpp_port = self.settings["SMARTSAN_XMPP_PORT"]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self("logs", "--tail", "40"), file=sys.stderr)
        self("down", "--volumes", "--timeout", "0")

    def __call__(self, *words):
        return docker("compose", *words, env=self.settings, cwd=PLATFORM.parent)

    def up(self, *options):
        self("up", "--wait", "--wait-timeout", "300", *options)

    def containers(self, *services):
        """What `docker inspect` says of each."""
        return json.loads(docker("inspect", *self("ps", "--all", "--quiet", *services).split()))

    def crash(self, service):
        """Kills the service's program from inside: `docker kill` would count as a wish to stop."""
        kill = "kill -KILL $(cat /proc/1/task/1/children)"
        container = self("ps", "--quiet", service).split()[0]
        docker("exec", "--detach", container, "sh", "-c", kill)
