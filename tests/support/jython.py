"""Real Jython and real JDBC (H2), behind stand-ins for Maximo's classes. One JVM serves every test."""

import atexit
import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

MODES = ("DB2", "Oracle", "MSSQLServer")
_JARS = [Path("/usr/share/java/jython.jar"), Path("/usr/share/java/h2.jar")]
_HERE = Path(__file__).parent


class JythonFailure(Exception):
    pass


@cache
def _jvm():
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", os.pathsep.join(map(str, _JARS))]
    command += ["-Dpython.home=/usr/share/jython", "-Dpython.cachedir.skip=true", "org.python.util.jython", "-B"]
    command += [_HERE / "jython_server.jy", _HERE / "jython_maximo.jy"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


class JythonMaximo:
    """A new database that holds only SIGOPTION. Making another ends this one."""

    def __init__(self, mode="DB2"):
        if not (shutil.which("java") and all(jar.exists() for jar in _JARS)):
            pytest.skip("needs Java, Jython and H2 (apt install jython libh2-java)")
        self.evaluate("world.start(asked['mode'])", mode=mode)

    def evaluate(self, code, **values):
        """Runs Jython among the stand-ins, with the values in `asked`, and gives what it leaves in `result`."""
        process = _jvm()
        print(json.dumps({"code": code, **values}), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        if "failure" in answer:
            raise JythonFailure(answer["failure"])
        return answer["result"]

    def sql(self, *statements):
        """The rows of the last."""
        return self.evaluate("result = [world.query(sql) for sql in asked['all']][-1]", all=statements)

    def add_options(self, *options):
        """Each is written APP.OPTION."""
        self.sql(*("insert into sigoption values ('{}', '{}')".format(*option.split(".")) for option in options))

    def set_properties(self, properties):
        self.evaluate("world.properties.update(asked['properties'])", properties=properties)

    def run(self, source, inputs=None, *, options=(), sites=None, passing="body"):
        """The script's answer to a user who holds `options`. Inputs pass as the `body`, `query` or `variables`."""
        arguments = [source, inputs or {}, options, sites, passing]
        return self.evaluate("result = world.run(*asked['arguments'])", arguments=arguments)

    @property
    def events(self):
        """What the last script did with Maximo's connection."""
        return self.evaluate("result = world.events")
