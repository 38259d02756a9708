import { Calendar } from 'fullcalendar';

let clicked = null;
const calendar = new Calendar(document.querySelector('main'), {
  initialDate: '2025-03-01',
  height: 600,
  editable: true,
  events: [{ id: 'review', title: 'Design review', start: '2025-03-11' }],
  dateClick({ dateStr, dayEl }) {
    clicked = dateStr;
    dayEl.ariaSelected = 'true';
  },
});
calendar.render();

window.model = () => ({ clicked, review: calendar.getEventById('review').startStr });
