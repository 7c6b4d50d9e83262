"""Lists the jars of a Neo4j release with their checksums: `python -m tests.support.pin_jars VERSION [APOC] > FILE`.

Maven resolves them, so this needs Maven. Nothing else does.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>neo4j-jars</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
NEO4J = "<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version></dependency>"
# The `core` jar holds all that it needs but for the two that follow it, and Arrow.
APOC = """<dependency><groupId>org.neo4j.procedure</groupId><artifactId>apoc-core</artifactId>
<version>{}</version><classifier>core</classifier>
<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>
<dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>33.4.8-jre</version></dependency>
<dependency><groupId>org.apache.commons</groupId><artifactId>commons-collections4</artifactId><version>4.4</version>
</dependency>"""


def main(version, apoc_version=None):
    with tempfile.TemporaryDirectory() as folder:
        wanted = NEO4J.format(version) + (APOC.format(apoc_version) if apoc_version else "")
        Path(folder, "pom.xml").write_text(POM.format(wanted))
        options = ["-DoutputDirectory=jars", "-Dmdep.useRepositoryLayout=true"]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies", *options], cwd=folder, check=True, stdout=2)
        jars = Path(folder, "jars")
        for jar in sorted(jars.rglob("*.jar")):
            content = jar.read_bytes()
            print(hashlib.sha256(content).hexdigest(), len(content), jar.relative_to(jars).as_posix())


if __name__ == "__main__":
    main(*sys.argv[1:])
