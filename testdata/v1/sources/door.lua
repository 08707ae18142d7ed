return { locked = true }
