"""The sections, put together as one page that needs no other file."""

from jinja2 import Environment, PackageLoader

from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report import basis_sections, people_sections
from live_recog.report.identification_section import identification
from live_recog.report.material import Material
from live_recog.report.probes import Probe


def render_page(
    faces: LabelledFaces,
    probes: list[Probe],
    analyser: FaceAnalyser,
    components: tuple[int, int] = (5, 6),
) -> str:
    material = Material.of(faces, probes, analyser)
    sections = [
        basis_sections.mean_faces(material),
        basis_sections.eigenfaces(material),
        basis_sections.rebuilding(material),
        people_sections.signatures(material),
        people_sections.look_alikes(material),
        people_sections.on_components(material, components),
        people_sections.similarity_map(material),
        basis_sections.face_or_not(material),
        identification(material),
    ]
    template = Environment(
        loader=PackageLoader("live_recog", "report"), autoescape=True
    ).get_template("page.html")
    return template.render(
        sections=sections,
        people=len(material.faces.names),
        faces=len(material.rows),
        total=len(faces.people),
    )
