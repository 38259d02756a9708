export function totalOf(cart) {
  return cart.reduce((sum, item) => sum + item.cost.amount, 0);
}
