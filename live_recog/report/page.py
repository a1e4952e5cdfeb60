"""The sections, put together as one page that needs no other file."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from jinja2 import Environment, PackageLoader

from cascades.threads import one_blas_thread
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.report import basis_sections, map_sections, rebuilding_sections
from live_recog.report.identification_section import Accuracy, identification
from live_recog.report.look_alike_section import look_alikes
from live_recog.report.material import Material
from live_recog.report.probes import MOST_FROM_FOLDER, Probe
from live_recog.report.signature_section import signatures
from live_recog.report.strangers import Strangers
from live_recog.report.wording import counted, joined


def render_page(
    faces: LabelledFaces,
    probes: Sequence[Probe],
    analyser: FaceAnalyser,
    components: tuple[int, int] | None = None,
    plotted_names: Sequence[str] = (),
    probes_left_out: int = 0,
) -> str:
    material = Material.of(faces, plotted_names)  # alone, so with every core
    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        pairs = map_sections.component_pairs(material, components)
        # The longest calculation runs beside the drawing, which must stay on one thread.
        accuracy = pool.submit(Accuracy.of, material)
        strangers = Strangers.of(material, analyser)
        sections = [
            basis_sections.mean_faces(material),
            basis_sections.eigenfaces(material),
            rebuilding_sections.rebuilding(material, strangers, probes),
            signatures(material),
            look_alikes(material, strangers, probes),
            map_sections.on_components(material, pairs),
            map_sections.similarity_map(material),
            rebuilding_sections.face_or_not(material, strangers),
            identification(material, accuracy.result()),
        ]
    templates = Environment(
        loader=PackageLoader("live_recog", "report"), autoescape=True, trim_blocks=True
    )
    summary = _summary(material, probes_left_out)
    return templates.get_template("page.html").render(sections=sections, summary=summary)


def _summary(material: Material, probes_left_out: int) -> str:
    given = material.given
    left_out = {
        "with no usable face": (len(given.faceless), "person"),
        "for reasons that the command printed": (given.unused_files, "file"),
        f"past the first {MOST_FROM_FOLDER} of a folder": (probes_left_out, "probe"),
    }
    return joined(
        f"{counted(len(given.people), 'face')} of {counted(len(given.names), 'person')}.",
        f"The studies use {material.share_of_given(material.faces)}."
        if len(material.rows) < len(given.people)
        else "",
        *(f"Left out, {why}: {counted(*count)}." for why, count in left_out.items() if count[0]),
    )
