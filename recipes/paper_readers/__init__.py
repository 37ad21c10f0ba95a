"""BiDAF and Match-LSTM, as the example of bringing your own PyTorch reader."""
