"""The whole capture of a page, and the closer looks that need it rendered again."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Error

from skillgate.model.errors import CannotFinishError
from skillgate.model.frozen import replace
from skillgate.model.wording import shortened
from skillgate.tiers.visual.capture import limits, sheets
from skillgate.tiers.visual.capture.actions import actions_for, perform, show_states
from skillgate.tiers.visual.capture.animation import record_animation, record_reduced_motion
from skillgate.tiers.visual.capture.browser import open_browser
from skillgate.tiers.visual.capture.recorder import Recorder
from skillgate.tiers.visual.capture.request import CaptureRequest, View, Viewport
from skillgate.tiers.visual.capture.result import Artefact, ArtefactKind, Box, Defect, DefectKind
from skillgate.tiers.visual.capture.screens import Tour, arrive, scroll_to
from skillgate.tiers.visual.capture.site import Site
from skillgate.tiers.visual.capture.tab import DARK, REDUCED_MOTION, Studio


def capture_page(request: CaptureRequest, site: Site, recorder: Recorder) -> None:
    first, *others = request.chosen_viewports
    with _studio(request, site, recorder) as studio:
        modes, usual = _visit(studio, request, first)
        for viewport in others:
            _visit(studio, request, viewport)
        for variant, wanted, word in (
            (DARK, request.dark, "color-scheme"),
            (REDUCED_MOTION, request.reduced_motion, "reduced-motion"),
        ):
            if not (wanted or (wanted is None and word in modes)):
                continue
            if variant == REDUCED_MOTION and request.animate_ms:
                record_reduced_motion(studio, request)
            else:
                _visit_variant(studio, request, variant, None if wanted else usual)
        if request.animate_ms:
            record_animation(studio, request)


def capture_view(request: CaptureRequest, site: Site, recorder: Recorder, view: View) -> None:
    modes = ((DARK, view.dark), (REDUCED_MOTION, view.reduced_motion))
    variant = "-".join(name for name, wanted in modes if wanted)
    with _studio(request, site, recorder) as studio, studio.open(view.viewport, variant) as tab:
        arrive(tab)
        if view.actions:
            show_states(tab, view.actions)
        else:
            Tour(tab, request.screens).run()


def capture_zoom(
    request: CaptureRequest, site: Site, recorder: Recorder, shot: Artefact, box: Box
) -> None:
    viewport = Viewport.parse(shot.viewport)
    longest = max(viewport.width, viewport.height)
    scale = min(sheets.ZOOM_SCALE, 2 * limits.MAX_IMAGE_SIDE // longest)
    with (
        _studio(request, site, recorder) as studio,
        studio.open(replace(viewport, scale=scale), shot.variant) as tab,
    ):
        arrive(tab)
        # A screen at a time, as before: a page may grow, or reveal its parts, on the way.
        for top in range(0, shot.scroll, viewport.height):
            scroll_to(tab, shot.scroller, min(top + viewport.height, shot.scroll))
        for step, action in actions_for(tab, request.actions[: shot.step]):
            perform(tab, step, action)
        image = sheets.fitted(sheets.around(tab.shoot(), box, sheets.ZOOM_MARGIN))
        caption = f"A part of {shot.id}, rendered again at a higher resolution."
        recorder.image(
            "zoom", ArtefactKind.ZOOM, image, caption, priority=1, viewport=viewport.name
        )


def _visit(studio: Studio, request: CaptureRequest, viewport: Viewport) -> tuple[set[str], bytes]:
    """Gives the modes that the page mentions, and its first screen if it mentions any."""
    with studio.open(viewport) as tab:
        arrive(tab)
        modes = set(tab.traffic.modes)
        first_screen = tab.png() if modes else b""
        # An animation may end on an empty stage; its clip says whether it showed anything.
        Tour(tab, request.screens, may_be_blank=bool(request.animate_ms)).run()
        has_actions = bool(actions_for(tab, request.actions))
    if has_actions:
        # A fresh load, so that a state does not depend on how far the tour had scrolled.
        with studio.open(viewport) as tab:
            arrive(tab)
            show_states(tab, request.actions)
    return modes, first_screen


def _visit_variant(
    studio: Studio, request: CaptureRequest, variant: str, usual: bytes | None
) -> None:
    """With `usual`, a variant that starts with that same screen is left out."""
    with studio.open(request.chosen_viewports[0], variant) as tab:
        arrive(tab)
        if tab.png() != usual:
            Tour(tab, 1, may_be_blank=bool(request.animate_ms)).run()


@contextmanager
def _studio(request: CaptureRequest, site: Site, recorder: Recorder) -> Iterator[Studio]:
    """A page that hangs or crashes ends the capture with a defect, and keeps what was taken."""
    with open_browser(request, recorder.confined) as (browser, watchdog):
        try:
            yield Studio(browser, watchdog, site, recorder)
        except Error as error:
            detail = shortened(error.message.partition("\n")[0], 300)
            if watchdog.expired:
                raise CannotFinishError(
                    f"the capture took more than {request.timeout_s:g} seconds",
                    "Capture fewer viewports or a shorter animation, or allow more time.",
                ) from None
            if watchdog.hung:
                text, detail = f"The page did not answer for {request.patience_s:g} seconds.", ""
            elif browser.is_connected():
                text = "The page crashed, closed or would not stay loaded."
            else:
                reason = f"the browser ended by itself ({detail})"
                raise CannotFinishError(reason, "Check the machine's memory.") from None
            recorder.defect(Defect(DefectKind.PAGE_ERROR, True, text, detail=detail))
            recorder.note("The capture stopped early, so some of the page was not seen.")
