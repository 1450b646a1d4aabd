'use strict';
// Shows and hides what polyview drew. It computes nothing about the program.
for (const region of document.querySelectorAll('section')) {
  const [slider, status, play, colour, arrowChoice] =
    ['input', 'output', 'button', '[name=colour]', '[name=arrows]'].map(s => region.querySelector(s));
  const dots = [...region.querySelectorAll('[data-instance]')];
  const arrows = [...region.querySelectorAll('[data-ends]')];
  const steps = new Map(dots.map(dot => [dot.dataset.instance, Number(dot.dataset.step)]));
  let pointed = null;
  let timer = null;

  const isShown = (arrow, step) => {
    const ends = arrow.dataset.ends.split(',');
    if (pointed !== null) return ends.includes(pointed);
    if (arrowChoice.value !== 'typical') return arrowChoice.value === 'all';
    if (step > 0) return steps.get(ends[1]) === step;
    return arrow.dataset.typical === '1' || arrow.classList.contains('broken');
  };

  const show = () => {
    const step = Number(slider.value);
    for (const dot of dots) {
      const own = Number(dot.dataset.step);
      dot.setAttribute('fill', dot.dataset.colours.split(' ')[colour.value]);
      dot.classList.toggle('now', own === step);
      dot.classList.toggle('later', step > 0 && own > step);
      dot.classList.toggle('pointed', dot.dataset.instance === pointed);
    }
    for (const arrow of arrows) arrow.classList.toggle('off', !isShown(arrow, step));
    for (const key of region.querySelectorAll('[data-key]'))
      key.classList.toggle('off', key.dataset.key !== colour.value);
    const running = [...steps.values()].filter(own => own === step).length;
    status.value = step > 0 ? `step ${step} of ${slider.max}: ${running} at once` : 'all steps';
  };

  const setPlaying = isOn => {
    clearInterval(timer);
    play.textContent = isOn ? 'Stop' : 'Play';
    timer = !isOn ? null : setInterval(() => {
      slider.value = (Number(slider.value) + 1) % (Number(slider.max) + 1);
      if (slider.value === '0') setPlaying(false);
      show();
    }, 250);
  };

  play.addEventListener('click', () => setPlaying(timer === null));
  region.addEventListener('input', show);
  region.addEventListener('mouseover', event => {
    const instance = event.target.dataset.instance ?? null;
    if (instance === pointed) return;
    pointed = instance;
    show();
  });
  const mark = region.querySelector('mark');
  if (mark) mark.parentNode.scrollTop = mark.offsetTop - 60;
  show();
}
