import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';

document.querySelector('main').innerHTML = '<label for="arrival">Arrival</label> <input id="arrival">';
const picker = flatpickr('#arrival', { defaultDate: '2025-03-11' });

window.model = () => ({ arrival: picker.formatDate(picker.selectedDates[0], 'Y-m-d') });
